//! Loops on OpenMP threads. `GOMP_parallel` is the entry that both libgomp and libomp export.

use super::steps::Emitter;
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
        let next = self.builder.variable(first.ty(), None);
        self.builder.store(first, next, None);
        let outer: Vec<_> =
            variables_in(body).into_iter().filter(|&own| self.is_set(own)).collect();
        let outer: Vec<_> = outer.into_iter().map(|own| (own, self.get(own))).collect();

        let mut worker = self.helper("orthant.worker");
        outer.into_iter().for_each(|(own, value)| worker.set(own, value));
        worker.work(var, [first, last], next, thread, body);

        let (shared, int) = (self.capture(worker.builder.function), self.builder.int(32));
        let (worthwhile, several) = (
            self.condition(worthwhile, 64),
            self.builder.compare(Predicate::LLVMIntSLT, first, last),
        );
        let as_many_as_set = self.builder.binary(Opcode::LLVMAnd, worthwhile, several);
        let threads = self.builder.select(as_many_as_set, int.zero(), int.constant(1));
        self.keeping_errno(|own| {
            own.call(
                "GOMP_parallel",
                own.builder.void(),
                &[worker.builder.function, shared, threads, int.zero()],
            )
        });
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
        let [number, team] = ["omp_get_thread_num", "omp_get_num_threads"].map(|name| {
            self.builder.resize(self.call(name, self.builder.int(32), &[]), word, true)
        });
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
        self.builder.return_void();
    }
}
