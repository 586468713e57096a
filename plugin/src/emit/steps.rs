//! Control flow and values. Variables and registers are stack slots, which SROA then promotes.

use super::arithmetic::predicate;
use super::clock::Ticket;
use super::draft::Draft;
use super::memory::Scopes;
use super::profile::Profile;
use crate::dispatch::Variant;
use crate::library::MAX_THREADS;
use crate::lift::{FINISHED, Fallback};
use crate::llvm::{Block, Builder, Metadata, Opcode, Predicate, Type, Value};
use orthant_core::driver::Replacement;
use orthant_core::int::Poly;
use orthant_core::ir::{self, LoopId};
use orthant_core::lower::{Logic, LoopKind, Register, Rvalue, Shape, Step, Temp, Version};
use orthant_core::model::Reason;
use orthant_core::options::Options;
use orthant_core::target::Target;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

/// What all the functions that make up one new nest share.
pub struct Nest<'a> {
    pub draft: &'a Draft<'a>,
    pub variant: &'a Variant<'a>,
    pub plan: &'a Replacement,
    pub target: &'a Target,
    pub options: &'a Options,
    /// Where a test of the guard goes if it fails.
    pub fallback: Cell<Block>,
    pub iterations: &'a BTreeMap<LoopId, Value>,
    /// How the running program names the nest.
    pub label: String,
    pub profile: Option<Profile>,
    /// Whether new code goes into functions of its own.
    pub outlines: bool,
    /// Where a call that is timed keeps what it has to report.
    pub ticket: Option<Ticket>,
    pub recorder: Cell<Option<Value>>,
    /// The position of the version that is being emitted. The fields below belong to that.
    pub version: Cell<usize>,
    pub params: RefCell<HashMap<u32, Value>>,
    /// The block as allocated, and its aligned start.
    pub heap: Cell<Option<(Value, Value)>>,
    pub shared_stack: RefCell<BTreeMap<u32, Value>>,
    pub scopes: RefCell<Scopes>,
    /// The first square root, and a counter that is not zero once any has had a negative operand.
    pub domain_error: Cell<Option<(Value, Value)>>,
}

/// Emits into one function.
pub struct Emitter<'a> {
    pub nest: &'a Nest<'a>,
    pub builder: Builder,
    pub temps: HashMap<Temp, Value>,
    variables: HashMap<u32, Value>,
    registers: HashMap<Register, Value>,
    pub own_stack: BTreeMap<u32, Value>,
    /// Per vector length, the lanes in which a square root had a negative operand.
    pub negative_roots: BTreeMap<(u32, u32), Value>,
    /// Where those flags are cleared.
    pub roots_start: Option<Value>,
    /// The access group of the parallel loop that is being emitted.
    pub group: Option<Metadata>,
}

impl<'a> Nest<'a> {
    pub fn new(
        draft: &'a Draft<'a>,
        variant: &'a Variant<'a>,
        iterations: &'a BTreeMap<LoopId, Value>,
        fallback: Block,
        label: String,
        options: &'a Options,
    ) -> Self {
        let (plan, target) = (variant.plan, &variant.processor.target);
        let (params, heap, shared_stack, scopes, domain_error) = Default::default();
        Self {
            draft,
            variant,
            plan,
            target,
            options,
            fallback: fallback.into(),
            label,
            profile: options.profile.then(|| Profile::new(draft.function, &plan.code)),
            outlines: false,
            ticket: plan
                .code
                .selector
                .as_ref()
                .filter(|own| own.is_timed)
                .map(|_| Ticket::new(draft.function)),
            recorder: Cell::new(None),
            version: Cell::new(0),
            iterations,
            params,
            heap,
            shared_stack,
            scopes,
            domain_error,
        }
    }

    pub fn code(&self) -> &'a Version {
        &self.plan.code.versions[self.version.get()]
    }
}

impl<'a> Emitter<'a> {
    pub fn new(nest: &'a Nest<'a>, function: Value) -> Self {
        let (temps, variables, registers, own_stack, negative_roots) = Default::default();
        Self {
            nest,
            builder: Builder::new(function),
            temps,
            variables,
            registers,
            own_stack,
            negative_roots,
            roots_start: None,
            group: None,
        }
    }

    /// The new loops, and their counterparts of the values that are used after the region.
    pub fn loops(&mut self) -> Vec<(ir::ValueId, Value)> {
        let code = self.nest.code();
        self.open_memory();
        self.watch_roots(&code.body);
        self.steps(&code.body);
        self.close_memory();
        self.set_errno();
        code.results.iter().map(|(value, temp)| (*value, self.temps[temp])).collect()
    }

    pub fn locate_at_nest(&self) {
        self.builder.locate(
            self.nest
                .draft
                .block(self.nest.plan.region.entry(&self.nest.draft.lifted.function))
                .terminator(),
        );
    }

    pub fn ty(&self, shape: Shape) -> Type {
        let element = match shape.ty {
            ir::Type::Int(bits) => self.builder.int(bits),
            ir::Type::Pointer => self.builder.pointer(),
            ir::Type::Float { id, .. } | ir::Type::Other { id, .. } => {
                self.nest.draft.lifted.numbered_type(id)
            }
        };
        element.with_lanes(shape.lanes)
    }

    fn slot(&mut self, var: u32) -> Value {
        *self
            .variables
            .entry(var)
            .or_insert_with(|| self.builder.variable(self.builder.int(64), None))
    }

    pub fn is_set(&self, var: u32) -> bool {
        self.variables.contains_key(&var)
    }

    pub fn get(&mut self, var: u32) -> Value {
        let slot = self.slot(var);
        self.builder.load(self.builder.int(64), slot, None)
    }

    pub fn set(&mut self, var: u32, value: Value) {
        let slot = self.slot(var);
        self.builder.store(value, slot, None);
    }

    pub fn assign(&mut self, var: u32, value: &Poly) {
        let value = self.index(value);
        self.set(var, value);
    }

    /// A variable that holds `first` from here on.
    pub fn variable_with(&self, first: Value) -> Value {
        let variable = self.builder.variable(first.ty(), None);
        self.builder.store(first, variable, None);
        variable
    }

    fn register(&mut self, register: Register) -> Value {
        let ty = self.ty(register.shape);
        *self.registers.entry(register).or_insert_with(|| self.builder.variable(ty, None))
    }

    pub fn steps(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Define(temp, rvalue) => {
                let value = self.rvalue(rvalue);
                self.temps.insert(*temp, value);
            }
            Step::Set(register, temp) => {
                let slot = self.register(*register);
                self.builder.store(self.temps[temp], slot, None);
            }
            Step::Store { address, value, mask } => {
                self.store(address, self.temps[value], mask.map(|mask| self.temps[&mask]))
            }
            Step::Prefetch(address) => self.prefetch(address),
            Step::NoSpeculation => _ = self.builder.intrinsic("llvm.sideeffect", &[], &[]),
            Step::Assign(var, value) => self.assign(*var, value),
            Step::Take(var, temp) => self.set(*var, self.temps[temp]),
            Step::For {
                var,
                first,
                last,
                kind: LoopKind::Threads { thread, worthwhile },
                body,
                ..
            } => {
                self.on_threads(*var, [first, last], *thread, worthwhile, body);
            }
            Step::For { var, first, last, step, kind, body } => {
                let ends = [first, last].map(|end: &Poly| self.index(end));
                self.repeat(*var, ends, *step, kind, body);
            }
            Step::If { test, then, otherwise } => {
                self.choose(self.temps[test], |own| own.steps(then), |own| own.steps(otherwise))
            }
            Step::Repeat { body, again, kind } => {
                let [header, done] =
                    ["orthant.loop", "orthant.done"].map(|name| self.builder.new_block(name));
                self.builder.jump(header);
                self.builder.move_to_end(header);
                self.steps(body);
                self.mark_loop(self.builder.branch(self.temps[again], header, done), kind, None);
                self.builder.move_to_end(done);
            }
            Step::Demand(test, reason) => self.require(self.temps[test], reason),
            Step::Locate(value) => self.builder.locate(self.nest.draft.value(*value)),
            Step::Bind(index, temp) => {
                // The original may never look at a value that is poison; the guard does.
                self.nest.params.borrow_mut().insert(*index, self.builder.freeze(self.temps[temp]));
            }
            Step::Require { condition, bits, reason } => {
                let holds = self.condition(condition, *bits);
                self.require(holds, reason);
            }
            Step::Separate(spans, reason) => self.require_apart(spans, reason),
            Step::Allocate(bytes) => self.allocate(bytes),
        }
    }

    pub fn require(&mut self, holds: Value, reason: &Reason) {
        let branch = self.go_on_if(holds, |own| {
            own.count_failure(reason);
            own.nest.heap.get().into_iter().for_each(|(block, _)| own.free(block));
        });
        // Left to guess, the host takes the code behind many tests for cold.
        // A large call does not feel a cold path to a function of its own, but a small one does.
        if *reason != Reason::Worthwhile
            || (self.nest.outlines && self.nest.plan.self_check.is_none())
        {
            self.expect(branch, *reason != Reason::Worthwhile);
        }
    }

    pub fn expect(&self, branch: Value, outcome: bool) {
        let weights =
            [outcome, !outcome].map(|usual| self.builder.number(if usual { 1000 } else { 1 }));
        self.builder.attach(branch, "prof", self.builder.hint("branch_weights", &weights));
    }

    pub fn rarely(&mut self, test: Value, then: impl FnOnce(&mut Self)) {
        let start = self.builder.block();
        self.choose(test, then, |_| {});
        self.expect(start.terminator(), false);
    }

    /// Unless `holds`, runs `otherwise` and then the original loops. Returns the branch.
    pub fn go_on_if(&mut self, holds: Value, otherwise: impl FnOnce(&Self)) -> Value {
        let [failed, next] =
            ["orthant.failed", "orthant.guard"].map(|name| self.builder.new_block(name));
        let branch = self.builder.branch(holds, next, failed);
        self.builder.move_to_end(failed);
        otherwise(self);
        self.builder.jump(self.nest.fallback.get());
        self.builder.move_to_end(next);
        branch
    }

    pub fn choose(
        &mut self,
        test: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let [yes, no, done] = ["orthant.then", "orthant.else", "orthant.done"]
            .map(|name| self.builder.new_block(name));
        self.builder.branch(test, yes, no);
        self.builder.move_to_end(yes);
        then(self);
        self.builder.jump(done);
        self.builder.move_to_end(no);
        otherwise(self);
        self.builder.jump(done);
        self.builder.move_to_end(done);
    }

    pub fn repeat_while(
        &mut self,
        test: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self),
    ) {
        let [header, again, done] = ["orthant.while", "orthant.loop", "orthant.done"]
            .map(|name| self.builder.new_block(name));
        self.builder.jump(header);
        self.builder.move_to_end(header);
        let holds = test(self);
        self.builder.branch(holds, again, done);
        self.builder.move_to_end(again);
        body(self);
        self.mark_loop(self.builder.jump(header), &LoopKind::Final, None);
        self.builder.move_to_end(done);
    }

    pub fn repeat(
        &mut self,
        var: u32,
        ends: [Value; 2],
        step: i128,
        kind: &LoopKind,
        body: &[Step],
    ) {
        self.repeat_with(var, ends, step, kind, |own| own.steps(body));
    }

    pub fn repeat_with(
        &mut self,
        var: u32,
        [first, last]: [Value; 2],
        step: i128,
        kind: &LoopKind,
        body: impl FnOnce(&mut Self),
    ) {
        let [header, done] =
            ["orthant.loop", "orthant.done"].map(|name| self.builder.new_block(name));
        self.set(var, first);
        self.builder.branch(self.builder.compare(Predicate::LLVMIntSLE, first, last), header, done);
        self.builder.move_to_end(header);
        let group = (*kind == LoopKind::Inner { parallel: true })
            .then(|| self.builder.distinct(&[], false));
        let outer = std::mem::replace(&mut self.group, group);
        body(self);
        self.group = outer;
        let current = self.get(var);
        let next = self.builder.exact(Opcode::LLVMAdd, current, current.ty().constant(step));
        self.set(var, next);
        let latch = self.builder.branch(
            self.builder.compare(Predicate::LLVMIntSLE, next, last),
            header,
            done,
        );
        self.mark_loop(latch, kind, group);
        self.builder.move_to_end(done);
    }

    /// `llvm.loop.vectorize.enable` is never set: it would license reassociation.
    pub fn mark_loop(&self, latch: Value, kind: &LoopKind, group: Option<Metadata>) {
        let builder = &self.builder;
        let mut hints = vec![
            builder.hint(FINISHED, &[builder.number(1)]),
            builder.hint("llvm.loop.mustprogress", &[]),
        ];
        hints.extend(group.map(|group| builder.hint("llvm.loop.parallel_accesses", &[group])));
        if let LoopKind::Unrolled(count) = *kind {
            hints.push(builder.hint("llvm.loop.unroll.count", &[builder.number(count.into())]));
            hints.push(builder.hint("llvm.loop.isvectorized", &[builder.number(1)]));
        } else if !matches!(kind, LoopKind::Inner { .. }) {
            hints.extend([
                builder.hint("llvm.loop.unroll.disable", &[]),
                builder.hint("llvm.loop.isvectorized", &[builder.number(1)]),
            ]);
        }
        builder.attach(latch, "llvm.loop", builder.distinct(&hints, true));
    }

    fn rvalue(&mut self, rvalue: &Rvalue) -> Value {
        let (draft, builder) = (self.nest.draft, &self.builder);
        let each = |temps: &[Temp]| temps.iter().map(|temp| self.temps[temp]).collect::<Vec<_>>();
        let like = |ty: ir::Type, model: Value| self.ty(Shape { ty, lanes: model.ty().lanes() });
        match rvalue {
            Rvalue::Constant(constant, ty) => {
                self.ty(Shape { ty: *ty, lanes: 1 }).constant(*constant)
            }
            Rvalue::Outside(value) => draft.value(*value),
            Rvalue::Param(index) => self.nest.params.borrow()[index],
            Rvalue::Iteration(of) => self.nest.iterations[of],
            Rvalue::ErrnoAddress => self.errno_address().expect("the plan relies on it"),
            Rvalue::ThreadCount => self.call(MAX_THREADS, &[]),
            Rvalue::Index(value, ty) => {
                let value = self.wrapping(value);
                self.builder.resize(value, self.ty(Shape { ty: *ty, lanes: 1 }), true)
            }
            Rvalue::Wide(value, bits) => {
                let value = self.exactly(value, *bits);
                self.builder.resize(value, self.builder.int(64), true)
            }
            Rvalue::Test(condition) => self.condition(condition, 64),
            Rvalue::Int(op, ty, operands) => {
                self.integer_operation(*op, like(*ty, self.temps[&operands[0]]), &each(operands))
            }
            Rvalue::Copy { of, operands, keeps_flags } => {
                if let Some(fusion) = draft.lifted.fusion(draft.lifted.value(*of)) {
                    return fusion.build(builder, &each(operands));
                }
                let (original, operands) = (draft.value(*of), each(operands));
                if let Some(fallback) = Fallback::of(original) {
                    return fallback.build(builder, &operands);
                }
                let widened = operands
                    .iter()
                    .zip(original.operands())
                    .find(|(own, theirs)| own.ty() != theirs.ty());
                builder.copy(
                    original,
                    &operands,
                    widened.map_or(1, |(own, _)| own.ty().lanes()),
                    *keeps_flags,
                )
            }
            Rvalue::Root(_, operand) => self.root(self.temps[operand]),
            Rvalue::Dot { sum, factors, fields } => {
                self.dot(self.temps[sum], factors.map(|own| self.temps[&own]), *fields)
            }
            Rvalue::Reinterpret(temp, ty) => {
                builder.cast(Opcode::LLVMBitCast, self.temps[temp], like(*ty, self.temps[temp]))
            }
            Rvalue::Select(test, then, otherwise) => {
                builder.select(self.temps[test], self.temps[then], self.temps[otherwise])
            }
            Rvalue::Splat(temp, lanes) => builder.splat(self.temps[temp], *lanes),
            Rvalue::Vector(temps) => builder.vector(&each(temps)),
            Rvalue::Lane(temp, lane) => builder.lane(self.temps[temp], *lane),
            Rvalue::Reverse(temp) => {
                builder.shuffle(self.temps[temp], (0..self.temps[temp].ty().lanes()).rev())
            }
            Rvalue::Load(address, shape) | Rvalue::Panel(address, shape) => {
                self.load(address, *shape)
            }
            Rvalue::MaskedLoad(address, shape, mask) => {
                self.masked_load(address, *shape, self.temps[mask])
            }
            Rvalue::Pointer(address) => self.pointer(address),
            Rvalue::Logic(op, a, b) => {
                let opcode = match op {
                    Logic::And => Opcode::LLVMAnd,
                    Logic::Or => Opcode::LLVMOr,
                    Logic::Xor => Opcode::LLVMXor,
                };
                builder.binary(opcode, self.temps[a], self.temps[b])
            }
            Rvalue::Compare(comparison, a, b) => {
                builder.compare(predicate(*comparison), self.temps[a], self.temps[b])
            }
            Rvalue::Shuffle(pair, lanes) => {
                builder.shuffle_pair(pair.map(|own| self.temps[&own]), lanes.iter().copied())
            }
            Rvalue::Pick(vector, lane) => builder.pick(self.temps[vector], self.temps[lane]),
            Rvalue::Insert(vector, value, lane) => {
                builder.insert(self.temps[vector], self.temps[value], *lane)
            }
            Rvalue::Shift(temp, by) => builder.shuffle(
                self.temps[temp],
                (0..self.temps[temp].ty().lanes()).map(|lane| lane.saturating_sub(*by)),
            ),
            Rvalue::Greatest(temp) => builder.intrinsic(
                "llvm.vector.reduce.smax",
                &[self.temps[temp].ty()],
                &[self.temps[temp]],
            ),
            Rvalue::One(ty) => self.ty(Shape { ty: *ty, lanes: 1 }).real(1.0),
            Rvalue::TrapsAreOff => self.traps_are_off(),
            Rvalue::Fetch(of, pointer) => builder.load(
                draft.value(*of).ty(),
                self.temps[pointer],
                Some(draft.value(*of).alignment()),
            ),
            Rvalue::RowAddress(table, offset) => {
                self.row_address(*table, std::slice::from_ref(offset))
            }
            Rvalue::Between(first, last, lanes) => self.between([first, last], *lanes),
            Rvalue::Fence(temp) => builder.intrinsic(
                "llvm.arithmetic.fence",
                &[self.temps[temp].ty()],
                &[self.temps[temp]],
            ),
            Rvalue::Freeze(temp) => builder.freeze(self.temps[temp]),
            Rvalue::AnyLane(temp) => builder.intrinsic(
                "llvm.vector.reduce.or",
                &[self.temps[temp].ty()],
                &[self.temps[temp]],
            ),
            Rvalue::Zero(ty) => self.ty(Shape { ty: *ty, lanes: 1 }).zero(),
            Rvalue::NotANumber(ty) => self.ty(Shape { ty: *ty, lanes: 1 }).real(f64::NAN),
            Rvalue::Get(register) => {
                let slot = self.register(*register);
                self.builder.load(self.ty(register.shape), slot, None)
            }
        }
    }
}
