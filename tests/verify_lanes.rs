//! The verifier accepts the lanes that are planned for a small nest, and rejects them with one fault put in.
//!
//! The nest is `for i < n, j < 100: A[128 * (i + 1) + j] = A[128 * i + j + 1] + B[j]`.

use orthant_core::ir::*;
use orthant_core::lanes::{self, Plan, Role};
use orthant_core::refusal::Refusal;
use orthant_core::replay::{self, Case};
use orthant_core::verify::verify_lanes;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Default)]
struct Nest {
    function: Function,
    evolutions: BTreeMap<ValueId, Rc<Expr>>,
    /// By loop.
    repeats: Vec<Rc<Expr>>,
}

fn constant(value: i128) -> Rc<Expr> {
    Expr::new(Type::INDEX, ExprKind::Constant(value))
}

fn advancing(start: Rc<Expr>, step: i128, over: usize) -> Rc<Expr> {
    let (ty, step, over) = (start.ty, constant(step), LoopId::new(over));
    Rc::new(Expr { ty, kind: ExprKind::Recurrence { start, step, over }, no_signed_wrap: true })
}

fn pure(op: Op) -> Kind {
    Kind::Pure { op, widens: true, speculatable: true }
}

impl Nest {
    fn add(&mut self, block: Option<usize>, ty: Type, kind: Kind, uses: &[ValueId]) -> ValueId {
        let (function, block) = (&mut self.function, block.map(BlockId::new));
        let id = ValueId::new(function.values.len());
        let home = block.map(|own| (own, function.blocks[own].values.len()));
        block.into_iter().for_each(|own| function.blocks[own].values.push(id));
        uses.iter().for_each(|&own| function.values[own].users.push(id));
        function.values.push(Value { ty, kind, operands: uses.into(), users: Vec::new(), home });
        id
    }

    fn number(&mut self, value: i128) -> ValueId {
        let id = self.add(None, Type::INDEX, Kind::Constant(value), &[]);
        self.evolutions.insert(id, constant(value));
        id
    }

    /// The counter of the loop `over`, whose header is the block after `from`.
    fn open(&mut self, over: usize, from: usize, latch: usize) -> ValueId {
        let (zero, ways) = (self.number(0), [from, latch].map(BlockId::new));
        let counter = self.add(Some(from + 1), Type::INDEX, Kind::Phi(ways.into()), &[zero]);
        self.evolutions.insert(counter, advancing(constant(0), 1, over));
        counter
    }

    fn close(&mut self, over: usize, latch: usize, counter: ValueId, end: ValueId) {
        let (one, at) = (self.number(1), Some(latch));
        let next = self.add(at, Type::INDEX, pure(Op::Int(IntOp::Add)), &[counter, one]);
        self.evolutions.insert(next, advancing(constant(1), 1, over));
        self.function.values[counter].operands.push(next);
        self.function.values[next].users.push(counter);
        let test = self.add(at, Type::BOOL, pure(Op::Compare(Comparison::NotEqual)), &[next, end]);
        self.add(at, Type::BOOL, Kind::Terminator, &[test]);
        self.function.blocks[latch].branch = Branch::If(test);
    }

    /// The address `array + start + row * i + 4 * j`.
    fn cell(&mut self, array: ValueId, start: i128, row: i128, counters: &[ValueId]) -> ValueId {
        let uses = [&[array], counters].concat();
        let id = self.add(Some(2), Type::Pointer, pure(Op::Other), &uses);
        let parts = vec![Expr::new(Type::Pointer, ExprKind::Value(array)), constant(start)];
        let first = Expr::new(Type::Pointer, ExprKind::Apply(IntOp::Add, parts));
        let first = if row == 0 { first } else { advancing(first, row, 0) };
        self.evolutions.insert(id, advancing(first, 4, 1));
        id
    }

    fn new() -> Self {
        let (mut nest, ids) = (Self::default(), |all: &[usize]| {
            Vec::from_iter(all.iter().map(|&own| BlockId::new(own)))
        });
        let edges: [(&[usize], &[usize], Option<usize>); 5] = [
            (&[], &[1], None),
            (&[0, 3], &[2], Some(0)),
            (&[1, 2], &[2, 3], Some(1)),
            (&[2], &[1, 4], Some(0)),
            (&[3], &[], None),
        ];
        nest.function.blocks.extend(edges.map(|(from, to, innermost)| Block {
            values: Vec::new(),
            branch: Branch::Always,
            successors: ids(to),
            predecessors: ids(from),
            innermost: innermost.map(LoopId::new),
        }));
        let [outer, inner] = [0, 1].map(LoopId::new);
        let loops = [(None, vec![inner], ids(&[1, 2, 3])), (Some(outer), vec![], ids(&[2]))];
        nest.function.loops.extend(loops.map(|(parent, children, blocks)| Loop {
            header: blocks[0],
            parent,
            children,
            blocks,
            status: LoopStatus::Open,
        }));
        let [a, b, n] = [Type::Pointer, Type::Pointer, Type::INDEX]
            .map(|ty| nest.add(None, ty, Kind::Input, &[]));
        let (i, j, columns) = (nest.open(0, 0, 3), nest.open(1, 1, 2), nest.number(100));
        let read = [nest.cell(a, 4, 512, &[i, j]), nest.cell(b, 0, 0, &[j])];
        let read =
            read.map(|own| nest.add(Some(2), Type::Int(32), Kind::Load { align: 4 }, &[own]));
        let sum = nest.add(Some(2), Type::Int(32), pure(Op::Int(IntOp::Add)), &read);
        let written = nest.cell(a, 512, 512, &[i, j]);
        nest.add(Some(2), Type::BOOL, Kind::Store { align: 4 }, &[sum, written]);
        nest.close(1, 2, j, columns);
        nest.close(0, 3, i, n);
        for block in [0, 1, 4] {
            nest.add(Some(block), Type::BOOL, Kind::Terminator, &[]);
        }
        let parts = vec![Expr::new(Type::INDEX, ExprKind::Value(n)), constant(-1)];
        nest.repeats =
            vec![Expr::new(Type::INDEX, ExprKind::Apply(IntOp::Add, parts)), constant(99)];
        nest
    }
}

impl Host for Nest {
    fn evolution(&self, value: ValueId, _: Option<LoopId>) -> Option<Rc<Expr>> {
        self.evolutions.get(&value).cloned()
    }
    fn repeats(&self, of: LoopId, _: BlockId, _: bool) -> Option<Rc<Expr>> {
        Some(self.repeats[of.index()].clone())
    }
    fn is_offset(&self, value: ValueId) -> bool {
        self.function.values[value].kind == pure(Op::Other)
    }
    fn offset_range(&self, _: ValueId) -> (i128, i128) {
        (i64::MIN.into(), i64::MAX.into())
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
    fn trace(&self, _: Option<&str>) {}
}

#[track_caller]
fn rejects(change: impl FnOnce(&mut Plan), fault: &str) {
    let _context = orthant_core::isl::Context::new(u64::MAX);
    let Case { target, .. } = replay::parse(include_str!("cases/product.ron")).unwrap();
    let (nest, root, (wanted, gains)) = (Nest::new(), LoopId::new(0), Default::default());
    let mut plan = lanes::plan(&nest.function, &nest, &target, root, &wanted, &gains).unwrap();
    assert_eq!(plan.body.wave.as_ref().map(|own| own.skew), Some(2));
    verify_lanes(&plan).expect("the planner's own plan is right");
    change(&mut plan);
    let found = verify_lanes(&plan).unwrap_err().cause.to_string();
    assert_eq!(found, Refusal::internal(fault).cause.to_string());
}

#[test]
fn too_little_skew() {
    rejects(|plan| plan.body.wave.as_mut().unwrap().skew = 1, "a wavefront overtakes a row");
}

#[test]
fn a_load_from_the_wrong_step() {
    let delay = |plan: &mut Plan| {
        plan.body.wave.as_mut().unwrap().forwards.values_mut().for_each(|own| own.steps += 1)
    };
    rejects(delay, "a load is forwarded from the wrong store");
}

#[test]
fn an_overlap_that_is_not_checked() {
    rejects(|plan| plan.body.pairs.clear(), "two arrays are not kept apart");
}

#[test]
fn a_written_array_that_counts_as_read() {
    let forget =
        |plan: &mut Plan| plan.body.groups.iter_mut().for_each(|own| own.role = Role::Read);
    rejects(forget, "an access does not suit its role");
}

#[test]
fn a_store_that_is_lost() {
    let lose = |plan: &mut Plan| {
        let function = plan.body.forms.flow.function;
        plan.split.lanes.values.retain(|&own| !function.writes(own));
    };
    rejects(lose, "an effect is not in exactly one part");
}
