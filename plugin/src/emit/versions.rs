//! The way from the guard to one of the versions, and from there to the end of the region.

use super::self_check::Handover;
use super::steps::Emitter;
use crate::llvm::{Block, Value};
use orthant_core::ir::ValueId;
use orthant_core::lower::Shape;

/// How the new loops end.
pub enum Ending {
    /// In the builder's block, with a counterpart for each value that is used after the region.
    Open(Vec<(ValueId, Value)>),
    /// With a jump to the original, for the self-check.
    Undone(Handover),
}

impl Emitter<'_> {
    /// The guard, from the block `guard` on, and the new loops.
    pub fn versions(&mut self, guard: Block) -> Ending {
        let (nest, code, check) = (self.nest, &self.nest.plan.code, &self.nest.plan.self_check);
        let fallback = nest.fallback.get();
        let onward = fallback.successors()[0].split_edges(&[fallback], "orthant.original");
        fallback.terminator().erase();
        self.builder.move_to_end(fallback);
        self.locate_at_nest();
        self.announce(0);
        self.builder.jump(onward);

        guard.terminator().erase();
        self.builder.move_to_end(guard);
        self.locate_at_nest();
        self.go_on_for_own_processor(onward);
        check.iter().for_each(|check| self.steps(&check.guard));
        self.steps(&code.threshold);

        let type_of = |value: ValueId| {
            self.ty(Shape { ty: nest.draft.lifted.function.values[value].ty, lanes: 1 })
        };
        let results = code.versions[0].results.iter().map(|&(value, _)| (value, type_of(value)));
        let results: Vec<_> =
            results.map(|(value, ty)| (value, ty, self.builder.variable(ty, None))).collect();
        let slots: Vec<_> = results.iter().map(|&(.., slot)| slot).collect();
        let saved = self.builder.variable(self.builder.pointer(), None);
        // The self-check needs the guard's values behind the original loops.
        if nest.outlines && check.is_none() {
            self.guard_aside(&slots, saved);
        } else {
            self.guarded(&slots, saved);
        }
        let results =
            results.into_iter().map(|(value, ty, slot)| (value, self.builder.load(ty, slot, None)));
        let results = results.collect();
        match check {
            Some(check) => Ending::Undone(self.undo(
                check,
                self.builder.load(self.builder.pointer(), saved, None),
                results,
            )),
            None => Ending::Open(results),
        }
    }

    /// `guarded` in a function of its own, so that a small call pays for the threshold alone.
    fn guard_aside(&mut self, slots: &[Value], saved: Value) {
        let (nest, fallback, truth) = (self.nest, self.nest.fallback.get(), self.builder.int(1));
        let has_run = self.variable_with(truth.zero());
        let inputs = nest.plan.code.selector.iter().flat_map(|selector| 0..selector.inputs);
        let set: Vec<_> = inputs.filter(|&var| self.is_set(var)).collect();
        let lengths: Vec<_> = set.into_iter().map(|var| (var, self.get(var))).collect();
        self.aside("orthant.guard", |own| {
            let end = own.builder.new_block("orthant.end");
            own.builder.spare_registers();
            nest.fallback.set(end);
            lengths.into_iter().for_each(|(var, value)| own.set(var, value));
            own.guarded(slots, saved);
            own.builder.store(truth.constant(1), has_run, None);
            own.builder.jump(end);
            own.builder.move_to_end(end);
        });
        nest.fallback.set(fallback);
        self.go_on_if(self.builder.load(truth, has_run, None), |_| {});
    }

    /// The rest of the guard, the choice and the versions.
    fn guarded(&mut self, slots: &[Value], saved: Value) {
        let (nest, code) = (self.nest, &self.nest.plan.code);
        self.steps(&code.guard);
        let chosen = code.selector.as_ref().map(|selector| self.select(selector));
        if let Some(chosen) = chosen {
            self.go_on_if(self.word(chosen).is_not(0).value, |_| {});
        }
        self.steps(&code.separation);
        let done = self.builder.new_block("orthant.done");
        for version in (0..code.versions.len()).rev() {
            let (own, other) =
                (self.builder.new_block("orthant.version"), chosen.filter(|_| version > 0));
            let next = other.map_or(done, |_| self.builder.new_block("orthant.version"));
            match other {
                Some(chosen) => {
                    self.builder.branch(self.word(chosen).is(version as i128 + 1).value, own, next)
                }
                None => self.builder.jump(own),
            };
            nest.version.set(version);
            self.version(own, slots, saved, done);
            self.builder.move_to_end(next);
        }
        self.report_time();
    }

    /// One version, from `start` to `done`. It leaves its results in `slots`, and the block of the
    /// self-check in `saved`.
    fn version(&self, start: Block, slots: &[Value], saved: Value, done: Block) {
        let (nest, common) = (self.nest, self.nest.params.borrow().clone());
        let version = nest.version.get();
        let mut own = Emitter::new(nest, self.builder.function);
        own.builder.move_to_end(start);
        own.locate_at_nest();
        own.steps(&nest.code().guard);
        if let Some(check) = &nest.plan.self_check {
            let block = own.save_cells(check);
            own.builder.store(block, saved, None);
        }
        let optimized = own.builder.new_block("orthant.optimized");
        own.builder.jump(optimized);
        own.builder.move_to_end(optimized);
        own.announce(version + 1);
        let role = if version == 0 { "orthant".into() } else { format!("orthant.{}", version + 1) };
        own.aside(&role, |inner| {
            inner.mark_as_loops();
            for ((_, result), &slot) in inner.loops().into_iter().zip(slots) {
                inner.builder.store(result, slot, None);
            }
        });
        own.stop_timing(version + 1);
        own.builder.jump(done);
        nest.params.replace(common);
        drop((
            nest.heap.take(),
            nest.shared_stack.take(),
            nest.scopes.take(),
            nest.domain_error.take(),
        ));
    }

    /// Tells the last pass that a helper holds new loops, and whether they jam rows of scalars.
    pub fn mark_as_loops(&self) {
        let marks = ["orthant-loops"]
            .into_iter()
            .chain(self.nest.code().jams.then_some("orthant-branchless"));
        for mark in marks.filter(|_| self.builder.function != self.nest.draft.function) {
            self.builder.function.set_setting(mark, "");
        }
    }

    fn announce(&self, number: usize) {
        self.trace(if number == 0 { "original" } else { "optimized" });
        self.start_timing(number);
    }
}
