//! The verifier accepts what the search has planned, and rejects that plan with one fault put in.

mod support;

use orthant_core::int::Poly;
use orthant_core::isl::Context;
use orthant_core::model::{Axis, Buffer, Node, Storage};
use orthant_core::plan::{Carry, Hyperplane, Kernel, Loop, Plan, Role, Tree};
use orthant_core::refusal::Refusal;
use orthant_core::replay::{self, Case, Stage};
use orthant_core::verify::Verifier;
use std::rc::Rc;

/// Holds the verdict on the case's first plan, after `change`, against the expected fault.
#[track_caller]
fn check(case: &str, change: impl FnOnce(&mut Plan), expected: Result<(), &str>) {
    let plans = support::show(case, Stage::Plans);
    let _context = Context::new(u64::MAX);
    let Case { model, .. } = replay::parse(&support::read(case)).unwrap();
    let mut plan = replay::parse::<Vec<Plan>>(&plans).unwrap().remove(0);
    // As in the pipeline, one verifier sees all plans: what it remembers must not hide a fault.
    let mut verifier = Verifier::new(&model);
    verifier.verify(&plan).expect("the search's own plan is right");
    change(&mut plan);
    let expected = expected.map_err(|fault| Refusal::internal(format!("the plan {fault}")));
    let words = |refusal: Refusal| refusal.cause.to_string();
    assert_eq!(verifier.verify(&plan).map_err(words), expected.map_err(words));
}

fn each_loop(tree: &mut Tree, change: &mut impl FnMut(&mut Loop)) {
    match tree {
        Tree::Leaf(_) => {}
        Tree::Sequence(children) => children.iter_mut().for_each(|child| each_loop(child, change)),
        Tree::Loop(level) => {
            let level = Rc::make_mut(level);
            change(level);
            each_loop(&mut level.body, change);
        }
    }
}

fn each_kernel(plan: &mut Plan, mut change: impl FnMut(&mut Kernel)) {
    each_loop(&mut plan.tree, &mut |level| {
        if let Role::Run(kernel) = &mut level.role {
            change(Rc::make_mut(kernel));
        }
    });
}

/// The expanded scratch column of `columns`.
fn buffer(plan: &mut Plan) -> &mut Buffer {
    let buffer = plan.program.arrays.iter_mut().find_map(|array| match &mut array.storage {
        Storage::Buffer(buffer) if buffer.expanded => Some(buffer),
        _ => None,
    });
    buffer.expect("an expanded array")
}

/// Puts the one statement of `seidel` in these loops: the factors of `i` and `j`, a tile and a role.
fn loops<const N: usize>(levels: [([i128; 2], i128, Role); N]) -> impl FnOnce(&mut Plan) {
    let nest = |body, ([i, j], tile, role): ([i128; 2], i128, Role)| {
        let plane: Hyperplane = Rc::new([(0, Poly::iter(0) * i + Poly::iter(1) * j)].into());
        Tree::nest(&plane, tile, role, body)
    };
    move |plan| plan.tree = levels.into_iter().rev().fold(Tree::Leaf(0), nest)
}

const I: [i128; 2] = [1, 0];
const J: [i128; 2] = [0, 1];
const DIAGONAL: [i128; 2] = [1, 1];
const IN_ORDER: Role = Role::Inner(Carry::Chain);

#[test]
fn order() {
    check("seidel", loops([(J, 1, Role::Outer), (I, 1, IN_ORDER)]), Ok(()));
    check(
        "seidel",
        loops([(I, 1, Role::Outer), ([0, -1], 1, IN_ORDER)]),
        Err("reverses a dependence from S0 to S0"),
    );
    check(
        "seidel",
        loops([(I, 1, Role::Outer)]),
        Err("merges the ends of a dependence from S0 to S0"),
    );
}

#[test]
fn a_lost_statement() {
    check("columns", |plan| plan.tree = Tree::Leaf(0), Err("loses or repeats a statement"));
}

#[test]
fn threads() {
    check("seidel", loops([(DIAGONAL, 1, Role::Outer), (I, 1, Role::Threads)]), Ok(()));
    check(
        "seidel",
        loops([(I, 1, Role::Threads), (J, 1, IN_ORDER)]),
        Err("gives two threads the ends of a dependence from S0 to S0"),
    );
}

#[test]
fn a_loop_for_the_vectorizer() {
    let parallel = || Role::Inner(Carry::Nothing);
    check("seidel", loops([(DIAGONAL, 1, Role::Outer), (I, 1, parallel())]), Ok(()));
    check(
        "seidel",
        loops([(I, 1, Role::Outer), (J, 1, parallel())]),
        Err("calls a loop parallel that carries a dependence from S0 to S0"),
    );
}

#[test]
fn lanes() {
    let tile = |running, checks_lanes| {
        let (main, packs, panel) = (vec![0], Vec::new(), (1, 1));
        let kernel = Kernel {
            main,
            height: 1,
            width: 4,
            lanes: 4,
            checks_lanes,
            is_gated: false,
            packs,
            panel,
        };
        loops([(I, 4, Role::Outer), (running, 1, Role::Run(Rc::new(kernel))), (I, 1, Role::Lanes)])
    };
    check("seidel", tile(DIAGONAL, false), Ok(()));
    check("seidel", tile(J, true), Ok(()));
    check("seidel", tile(J, false), Err("gives two lanes the ends of a dependence from S0 to S0"));
}

#[test]
fn expansion() {
    // Each column reads the scratch cells of the column before it.
    let reads_neighbour = |plan: &mut Plan| {
        let program = &mut plan.program;
        let is_buffer = |array: usize| matches!(program.arrays[array].storage, Storage::Buffer(_));
        let (statement, read) = (0..program.statements.len())
            .flat_map(|own| program.accesses(own).into_iter().map(move |access| (own, access)))
            .find(|(_, access)| !access.writes() && is_buffer(access.array.index()))
            .expect("a read of the buffer");
        let mut cell = program.nodes[read.cell].clone();
        cell.subscripts[0] = cell.subscripts[0].clone() - 1;
        let cell = program.nodes.cell(cell);
        let (old, new) = (Node::Read(read.cell), program.nodes.add(Node::Read(cell)));
        let value = program.statements[statement].effects[0].value;
        let Node::Copy(operation, mut operands) = program.nodes[value].clone() else {
            panic!("the statement computes")
        };
        operands.iter_mut().filter(|own| program.nodes[**own] == old).for_each(|own| *own = new);
        program.statements[statement].effects[0].value =
            program.nodes.add(Node::Copy(operation, operands));
    };
    check("columns", reads_neighbour, Err("lets a read see another write, or loses a last value"));
}

#[test]
fn a_lost_copy_back() {
    let emptied = |plan: &mut Plan| {
        let copy = plan.program.statements.last_mut().expect("the copy back");
        copy.domain = copy.domain.subtract(&copy.domain);
    };
    check("columns", emptied, Err("lets a read see another write, or loses a last value"));
}

#[test]
fn contraction() {
    let resized = |by: i128| {
        move |plan: &mut Plan| {
            for axis in &mut buffer(plan).axes {
                if let Axis::Folded { size, .. } = axis {
                    *size += by;
                }
            }
        }
    };
    check("columns", resized(1), Ok(()));
    check("columns", resized(-1), Err("keeps two live cells of 'scratch_expanded' in one place"));
}

#[test]
fn a_buffer_that_is_too_short() {
    let shortened = |plan: &mut Plan| {
        for axis in &mut buffer(plan).axes {
            if let Axis::Whole(range) = axis {
                range.high = range.high.clone() - 1;
            }
        }
    };
    check("columns", shortened, Err("leaves the bounds of 'scratch_expanded'"));
}

#[test]
fn copies_per_thread() {
    let threaded = |per_thread: bool| {
        move |plan: &mut Plan| {
            let mut outermost = Some(Role::Threads);
            each_loop(&mut plan.tree, &mut |level| {
                level.role = outermost.take().unwrap_or(level.role.clone());
            });
            plan.reuse.values_mut().for_each(|reuse| reuse.per_thread = per_thread);
        }
    };
    check("columns", threaded(true), Ok(()));
    check(
        "columns",
        threaded(false),
        Err("shares a cell of 'scratch_expanded' among iterations that run at once"),
    );
}

#[test]
fn packs() {
    // `B` differs from lane to lane, so a panel with one value for each row cannot hold it.
    let turned = |kernel: &mut Kernel| {
        kernel.packs.iter_mut().for_each(|pack| pack.across_lanes ^= true);
    };
    check(
        "product",
        |plan| each_kernel(plan, turned),
        Err("packs different cells of 'B' into one place"),
    );
    check(
        "product",
        |plan| each_kernel(plan, |kernel| kernel.height += 1),
        Err("packs for S0 without a tile to share it"),
    );
}
