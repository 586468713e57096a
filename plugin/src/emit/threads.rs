//! Loops on OpenMP threads. `GOMP_parallel` is the entry that both libgomp and libomp export.

use super::steps::Emitter;
use crate::library::{GETPID, GOMP_PARALLEL, TEAM_SIZE, THREAD_NUMBER};
use crate::llvm::{Opcode, Predicate, Value};
use orthant_core::int::{Atom, Cond, Poly};
use orthant_core::lower::{LoopKind, Step};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Each thread takes about this many turns, so that triangular nests balance out.
const TURNS_PER_THREAD: i128 = 8;

fn variables_in(body: &[Step]) -> BTreeSet<u32> {
    let found = RefCell::new(BTreeSet::new());
    let note = |atom: &Atom| {
        if let Atom::Var(var) = atom {
            found.borrow_mut().insert(*var);
        }
        false
    };
    body.iter().for_each(|step| {
        step.walk(&mut |step| {
            step.polys().into_iter().for_each(|(poly, _)| _ = poly.mentions(&note))
        })
    });
    found.into_inner()
}

impl Emitter<'_> {
    pub fn on_threads(
        &mut self,
        var: u32,
        ends: [&Poly; 2],
        thread: u32,
        worthwhile: &Cond,
        body: &[Step],
    ) {
        let [first, last] = ends.map(|end| self.index(end));
        let next = self.variable_with(first);
        let (environment, raised) = (self.environment(), self.variable_with(first.ty().zero()));
        let outer: Vec<_> =
            variables_in(body).into_iter().filter(|&own| self.is_set(own)).collect();
        let outer: Vec<_> = outer.into_iter().map(|own| (own, self.get(own))).collect();

        let mut worker = self.helper("orthant.worker");
        worker.mark_as_loops();
        outer.into_iter().for_each(|(own, value)| worker.set(own, value));
        worker.borrowing(environment, raised, |worker| {
            worker.work(var, [first, last], next, thread, body)
        });
        worker.builder.return_void();

        let (shared, int) = (self.capture(worker.builder.function), self.builder.int(32));
        let (worthwhile, several) = (
            self.condition(worthwhile, 64),
            self.builder.compare(Predicate::LLVMIntSLT, first, last),
        );
        let as_many_as_set = [worthwhile, several, self.owns_threads()]
            .into_iter()
            .reduce(|a, b| self.builder.binary(Opcode::LLVMAnd, a, b));
        let threads =
            self.builder.select(as_many_as_set.expect("tests"), int.zero(), int.constant(1));
        self.call(GOMP_PARALLEL, &[worker.builder.function, shared, threads, int.zero()]);
        self.raise(environment, raised);
    }

    /// False in the child of a process that has started threads here: libgomp would wait for them.
    fn owns_threads(&self) -> Value {
        let (builder, int) = (&self.builder, self.builder.int(32));
        if !(self.nest.target.locates_errno && GETPID.is_reachable_from(builder.function)) {
            return builder.int(1).constant(1);
        }
        let process = self.call_if_linked(&[GETPID], int.zero(), || self.call(GETPID, &[]));
        let owner = builder.set_once(builder.common_global(int, "orthant.threads.owner"), process);
        let [first, same] =
            [int.zero(), process].map(|other| builder.compare(Predicate::LLVMIntEQ, owner, other));
        builder.binary(Opcode::LLVMOr, first, same)
    }

    /// Takes turns of iterations from the counter `next` until none are left.
    fn work(
        &mut self,
        var: u32,
        [first, last]: [Value; 2],
        next: Value,
        thread: u32,
        body: &[Step],
    ) {
        let word = first.ty();
        let [number, team] = [THREAD_NUMBER, TEAM_SIZE]
            .map(|routine| self.builder.resize(self.call(routine, &[]), word, true));
        self.set(thread, number);
        self.watch_roots(body);
        let builder = &self.builder;
        let turns = builder.binary(Opcode::LLVMMul, team, word.constant(TURNS_PER_THREAD));
        let extra =
            builder.binary(Opcode::LLVMSDiv, builder.binary(Opcode::LLVMSub, last, first), turns);
        let extra = builder.intrinsic("llvm.smax", &[word], &[extra, word.zero()]);
        let [take, turn, done] =
            ["orthant.take", "orthant.turn", "orthant.done"].map(|name| builder.new_block(name));
        builder.jump(take);
        builder.move_to_end(take);
        let start =
            builder.fetch_add(next, builder.binary(Opcode::LLVMAdd, extra, word.constant(1)));
        builder.branch(builder.compare(Predicate::LLVMIntSLE, start, last), turn, done);
        builder.move_to_end(turn);
        let end = builder.intrinsic(
            "llvm.smin",
            &[word],
            &[builder.binary(Opcode::LLVMAdd, start, extra), last],
        );
        self.repeat(var, [start, end], 1, &LoopKind::Outer, body);
        self.mark_loop(self.builder.jump(take), &LoopKind::Outer, None);
        self.builder.move_to_end(done);
        self.count_negative_roots(true);
    }
}
