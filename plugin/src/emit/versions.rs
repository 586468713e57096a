//! The way from the guard to one of the versions, and from there to the end of the region.

use super::self_check::Handover;
use super::steps::Emitter;
use crate::llvm::{Block, Value};
use orthant_core::ir::ValueId;
use orthant_core::lower::Shape;
use orthant_core::options::Choose;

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
        let header = nest.fallback.successors()[0];
        let onward = header.split_edges(&[nest.fallback], "orthant.original");
        nest.fallback.terminator().erase();
        self.builder.move_to_end(nest.fallback);
        self.locate_at_nest();
        self.announce(0);
        self.builder.jump(onward);

        guard.terminator().erase();
        self.builder.move_to_end(guard);
        self.locate_at_nest();
        check.iter().for_each(|check| self.steps(&check.guard));
        self.steps(&code.guard);
        let chosen = code.selector.as_ref().map(|selector| self.select(selector));
        if let Some(chosen) =
            chosen.filter(|_| !(nest.options.force && nest.options.choose == Choose::Rotate))
        {
            self.go_on_if(self.word(chosen).is_not(0).value, |_| {});
        }
        self.steps(&code.separation);

        let type_of = |value: ValueId| {
            self.ty(Shape { ty: nest.draft.lifted.function.values[value].ty, lanes: 1 })
        };
        let results = code.versions[0].results.iter().map(|&(value, _)| (value, type_of(value)));
        let results: Vec<_> =
            results.map(|(value, ty)| (value, ty, self.builder.variable(ty, None))).collect();
        let slots: Vec<_> = results.iter().map(|&(.., slot)| slot).collect();
        let (saved, done) = (
            self.builder.variable(self.builder.pointer(), None),
            self.builder.new_block("orthant.done"),
        );
        for version in (0..code.versions.len()).rev() {
            let own = self.builder.new_block("orthant.version");
            let other = chosen.filter(|_| version > 0).map(|chosen| {
                let other = self.builder.new_block("orthant.version");
                self.builder.branch(self.word(chosen).is(version as i128 + 1).value, own, other);
                other
            });
            other.is_none().then(|| self.builder.jump(own));
            self.version(version, own, &slots, saved, done);
            self.builder.move_to_end(other.unwrap_or(done));
        }
        self.report_time();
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

    /// One version, from `start` to `done`. It leaves its results in `slots`, and the block of the
    /// self-check in `saved`.
    fn version(&self, version: usize, start: Block, slots: &[Value], saved: Value, done: Block) {
        let (nest, common) = (self.nest, self.nest.params.borrow().clone());
        nest.version.set(version);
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
            inner.keep_branchless();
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

    /// Has a helper's choices kept as conditional moves, if the version jams rows of scalars.
    pub fn keep_branchless(&self) {
        if self.nest.code().jams && self.builder.function != self.nest.draft.function {
            self.builder.function.set_setting("orthant-branchless", "");
        }
    }

    fn announce(&self, number: usize) {
        self.trace(if number == 0 { "original" } else { "optimized" });
        self.start_timing(number);
    }
}
