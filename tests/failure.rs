//! Faults of Orthant's own become refusals. No program is known to cause one, so the host does.

use orthant_core::driver::Driver;
use orthant_core::ir::*;
use orthant_core::isl::Set;
use orthant_core::options::Options;
use orthant_core::refusal::{self, Refusal};
use orthant_core::target::Target;
use std::rc::Rc;

/// A host that runs `fault` when the first phase starts.
struct Faulty(fn());

impl Host for Faulty {
    fn evolution(&self, _: ValueId, _: Option<LoopId>) -> Option<Rc<Expr>> {
        None
    }
    fn repeats(&self, _: LoopId, _: BlockId, _: bool) -> Option<Rc<Expr>> {
        None
    }
    fn is_offset(&self, _: ValueId) -> bool {
        false
    }
    fn offset_range(&self, _: ValueId) -> (i128, i128) {
        (0, 0)
    }
    fn distinct_objects(&self, _: ValueId, _: ValueId) -> bool {
        false
    }
    fn never_feeds(&self, _: ValueId, _: ValueId) -> bool {
        false
    }
    fn safe_to_load(&self, _: ValueId) -> bool {
        false
    }
    fn is_loose(&self, _: ValueId) -> bool {
        false
    }
    fn name(&self, _: ValueId) -> Option<String> {
        None
    }
    fn line(&self, _: ValueId) -> Option<u32> {
        None
    }
    fn operator(&self, _: ValueId) -> String {
        String::new()
    }
    fn counter_name(&self, _: LoopId) -> Option<String> {
        None
    }
    fn trace(&self, phase: Option<&str>) {
        phase.into_iter().for_each(|_| self.0());
    }
}

/// An entry block, a loop of one block, and an exit block.
fn one_loop() -> Function {
    let (blocks, own) = ([0, 1, 2].map(BlockId::new), LoopId::new(0));
    let value = |kind, home| Value { ty: Type::BOOL, kind, operands: vec![], users: vec![], home };
    let mut values = Vec::from(blocks.map(|block| value(Kind::Terminator, Some((block, 0)))));
    values.push(value(Kind::Constant(0), None));
    let block = |index, branch, successors: &[BlockId], predecessors: &[BlockId]| Block {
        values: vec![ValueId::new(index)],
        branch,
        successors: successors.into(),
        predecessors: predecessors.into(),
        innermost: (index == 1).then_some(own),
    };
    let (header, status) = (blocks[1], LoopStatus::Open);
    Function {
        name: "kernel".into(),
        values,
        blocks: vec![
            block(0, Branch::Always, &blocks[1..2], &[]),
            block(1, Branch::If(ValueId::new(3)), &blocks[1..], &blocks[..2]),
            block(2, Branch::Always, &[], &blocks[1..2]),
        ],
        loops: vec![Loop { header, parent: None, children: vec![], blocks: vec![header], status }],
    }
}

fn refusal_after(fault: fn()) -> Refusal {
    let target = Target {
        vector_bytes: 16,
        original_vector_bytes: None,
        vector_registers: 16,
        caches: [1 << 15; 3],
        hosted: true,
        locates_errno: true,
        fuses_quietly: false,
        dot_steps: 0,
        estimates: true,
        has_clock: true,
        frame_bytes: None,
        costs: Default::default(),
    };
    let options = Options { force: true, ..Options::default() };
    let (function, host) = (&one_loop(), &Faulty(fault));
    let driver = Driver {
        function,
        host,
        target: &target,
        options: &options,
        obstacle: None,
        prints: false,
        explains: false,
    };
    driver.optimize().remove(0).result.err().expect("a refusal")
}

#[test]
fn without_a_fault_the_empty_loop_is_merely_not_worth_it() {
    assert_eq!(refusal_after(|| ()).kind(), refusal::Kind::NoGain);
}

#[test]
fn a_panic_becomes_a_refusal_that_names_it() {
    let refusal = refusal_after(|| panic!("on purpose"));
    assert_eq!(refusal.kind(), refusal::Kind::Internal);
    assert!(refusal.cause.to_string().contains("on purpose"));
}

#[test]
fn an_isl_error_passes_through_later_operations_to_the_first_query() {
    let _context = orthant_core::isl::Context::new(1_000_000);
    let mismatched = Set::everything(1).intersect(&Set::everything(2));
    let refusal = mismatched.coalesce().complement().is_empty().unwrap_err();
    assert_eq!(refusal.kind(), refusal::Kind::Internal);
    assert!(refusal.cause.to_string().contains("isl error"));
}
