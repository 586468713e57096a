//! Changes of storage: the program computes what the model does, and only keeps values elsewhere.
//!
//! Each effect of the program is laid beside the one that it stands for. Where both use the same
//! cells, and so do all others on that array, there is nothing to show. The other arrays have
//! *changed*, and their dataflow is compared.

use super::dataflow::{Dataflow, MOST_COPIES, Origin};
use super::ensure;
use crate::int::Cond;
use crate::isl::Set;
use crate::model::{ArrayId, CellId, Effect, Mode, Model, Node, NodeId, Storage};
use crate::refusal::{Cause, Kind, Result};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// An effect with the number of its statement and its position there.
type Placed<'a> = (usize, usize, &'a Effect);

fn effects(model: &Model) -> impl Iterator<Item = Placed<'_>> {
    model.statements.iter().enumerate().flat_map(|(index, statement)| {
        statement
            .effects
            .iter()
            .enumerate()
            .map(move |(position, effect)| (index, position, effect))
    })
}

/// Whether two programs differ at most in the shapes of their arrays.
pub fn are_alike(a: &Model, b: &Model) -> Result<bool> {
    let is_local = |model: &Model| {
        model.arrays.iter().map(|array| matches!(array.storage, Storage::Local)).collect::<Vec<_>>()
    };
    let mut alike = a.nodes.all().zip(b.nodes.all()).all(|(a, b)| a == b)
        && a.nodes.cells().zip(b.nodes.cells()).all(|(a, b)| a == b)
        && a.statements.len() == b.statements.len()
        && is_local(a) == is_local(b);
    for (a, b) in a.statements.iter().zip(&b.statements) {
        alike = alike
            && (&a.loops, &a.effects) == (&b.loops, &b.effects)
            && a.domain.is_equal(&b.domain)?;
    }
    Ok(alike)
}

/// An effect of the program beside the model's.
struct Pair<'a> {
    old: Placed<'a>,
    new: Placed<'a>,
    /// Each cell that the old one reads, with the cells that the new one reads in its place, and where.
    reads: BTreeMap<(CellId, NodeId), Vec<(Cond, CellId)>>,
}

impl Pair<'_> {
    /// Whether the nodes are the same operations, apart from the cells that they read.
    fn agree(
        &mut self,
        [model, program]: [&Model; 2],
        old: NodeId,
        new: NodeId,
        seen: &mut HashSet<(NodeId, NodeId)>,
    ) -> bool {
        if !seen.insert((old, new)) {
            return true;
        }
        let mut last = new;
        if let Node::Read(cell) = model.nodes[old] {
            let (mut open, mut ways) = (Cond::from(true), Vec::new());
            while let Node::Gate(test, then, otherwise) = program.nodes[last]
                && let (Node::Test(test), &Node::Read(then)) =
                    (&program.nodes[test], &program.nodes[then])
            {
                ways.push((Cond::all([open.clone(), test.clone()]), then));
                (open, last) = (Cond::all([open, !test.clone()]), otherwise);
            }
            let Node::Read(rest) = program.nodes[last] else { return false };
            ways.push((open, rest));
            if ways.iter().any(|(_, own)| program.nodes[*own].ty != model.nodes[cell].ty) {
                return false;
            }
            self.reads.insert((cell, new), ways);
        } else if !model.nodes.is_same_operation(old, &program.nodes, new) {
            return false;
        }
        let operands = model.nodes.operands(old).into_iter().zip(program.nodes.operands(last));
        operands.into_iter().all(|(old, new)| self.agree([model, program], old, new, seen))
    }
}

/// The same cell of the same array, whatever the pointer of a data-dependent one is computed from.
fn is_unmoved(model: &Model, old: CellId, program: &Model, new: CellId) -> bool {
    let (old, new) = (&model.nodes[old], &program.nodes[new]);
    (old.array, &old.subscripts, old.ty, old.pointer.is_some())
        == (new.array, &new.subscripts, new.ty, new.pointer.is_some())
}

fn instances(model: &Model, (statement, _, effect): Placed) -> Set {
    let own = &model.statements[statement];
    own.domain.intersect(&effect.only.to_isl(own.depth())).intersect_params(&model.context)
}

fn pairs<'a>(model: &'a Model, program: &'a Model) -> Result<Vec<Pair<'a>>> {
    let mut pairs: Vec<Pair> = Vec::new();
    for new in effects(program) {
        let Some((statement, position)) = new.2.source else { continue };
        let old = (statement, position, &model.statements[statement].effects[position]);
        let mut pair = Pair { old, new, reads: BTreeMap::new() };
        let (old_roots, new_roots): (Vec<_>, Vec<_>) =
            (model.roots(old.2).collect(), program.roots(new.2).collect());
        let seen = &mut HashSet::new();
        let agrees = old_roots.len() == new_roots.len()
            && old_roots
                .into_iter()
                .zip(new_roots)
                .all(|(old, new)| pair.agree([model, program], old, new, seen));
        ensure(agrees, || format!("computes something else in S{}", new.0))?;
        let in_place = model.statements[statement].loops == program.statements[new.0].loops
            && pairs.last().is_none_or(|last| last.new.2.source <= new.2.source);
        ensure(in_place, || format!("moves S{} in the order of the program", new.0))?;
        pairs.push(pair);
    }
    Ok(pairs)
}

fn changed_arrays(model: &Model, program: &Model, pairs: &[Pair]) -> Result<BTreeSet<ArrayId>> {
    let mut changed = BTreeSet::new();
    let touched =
        |own: &Model, effect| own.accesses_of(effect).into_iter().map(|access| access.array);
    for pair in pairs {
        let reads = pair
            .reads
            .iter()
            .flat_map(|((old, _), ways)| ways.iter().map(move |(_, new)| (*old, *new)));
        for (old, new) in reads.chain([(pair.old.2.cell, pair.new.2.cell)]) {
            if !is_unmoved(model, old, program, new) {
                changed.extend([model.nodes[old].array, program.nodes[new].array]);
            }
        }
        let (old, new) = (&model.statements[pair.old.0], &program.statements[pair.new.0]);
        if pair.old.2.only != pair.new.2.only || !old.domain.is_equal(&new.domain)? {
            ensure(instances(program, pair.new).is_subset(&instances(model, pair.old))?, || {
                format!("adds instances to S{}", pair.new.0)
            })?;
            changed.insert(model.nodes[pair.old.2.cell].array);
        }
    }
    let kept: BTreeSet<_> = effects(program).filter_map(|(.., effect)| effect.source).collect();
    for (own, (.., effect)) in effects(model)
        .filter(|old| !kept.contains(&(old.0, old.1)))
        .map(|old| (model, old))
        .chain(effects(program).filter(|new| new.2.source.is_none()).map(|new| (program, new)))
    {
        changed.extend(touched(own, effect));
    }
    Ok(changed)
}

/// A value that stays within an instance is written there before it is read, and nowhere else.
fn check_locals(program: &Model) -> Result<()> {
    let mut owners = BTreeMap::new();
    for (statement, _, effect) in effects(program) {
        for access in program.accesses_of(effect) {
            if matches!(program.arrays[access.array].storage, Storage::Local) {
                let owner =
                    *owners.entry(access.array).or_insert(access.writes().then_some(statement));
                let name = &program.arrays[access.array].name;
                ensure(owner == Some(statement), || format!("loses '{name}' between instances"))?;
            }
        }
    }
    Ok(())
}

/// The context is convex, so it may hold sizes that the guard turns away. At those, the model's
/// copies around an empty loop can form a chain of any length.
pub fn check(model: &Model, program: &Model) -> Result<()> {
    match check_in_context(model, program) {
        Err(refusal) if refusal.kind() == Kind::Limit => {
            let guarded = (program.requirements.iter().map(|each| &each.condition))
                .filter(|condition| condition.is_affine())
                .fold(Set::everything(0), |all, condition| all.intersect(&condition.to_isl(0)))
                .params();
            let [model, program] = [model, program].map(|own| Model {
                context: own.context.intersect_params(&guarded),
                ..own.clone()
            });
            check_in_context(&model, &program)
        }
        result => result,
    }
}

fn check_in_context(model: &Model, program: &Model) -> Result<()> {
    check_locals(program)?;
    let pairs = pairs(model, program)?;
    let changed = changed_arrays(model, program, &pairs)?;
    if changed.is_empty() {
        return Ok(());
    }
    let (mut before, mut after) =
        (Dataflow::new(model, &changed), Dataflow::new(program, &changed));
    let kept: BTreeSet<_> = pairs.iter().map(|pair| (pair.old.0, pair.old.1)).collect();
    for old in effects(model) {
        let origin = if kept.contains(&(old.0, old.1)) {
            Origin::Effect(old.0, old.1)
        } else {
            Origin::Copy
        };
        before.write(old, &instances(model, old), origin)?;
    }
    for new in effects(program) {
        let origin = new
            .2
            .source
            .map_or(Origin::Copy, |(statement, position)| Origin::Effect(statement, position));
        after.write(new, &instances(program, new), origin)?;
    }
    let mut count = 0..;
    for Pair { old, new, reads } in &pairs {
        let (running, depth) = (instances(program, *new), program.statements[new.0].depth());
        let accesses = model.accesses_of(old.2);
        // A write that may not happen passes on what the cell held, and so reads it.
        let passed_on = accesses
            .last()
            .filter(|write| write.mode == Mode::MayWrite)
            .map(|_| vec![(Cond::from(true), new.2.cell)]);
        let reads = reads
            .iter()
            .map(|((cell, _), ways)| (*cell, ways))
            .chain(passed_on.as_ref().map(|ways| (old.2.cell, ways)));
        for (cell, ways) in reads.filter(|(cell, _)| changed.contains(&model.nodes[*cell].array)) {
            let only = Cond::any(
                accesses
                    .iter()
                    .filter(|own| own.cell == cell && own.mode != Mode::Write)
                    .map(|own| own.only.clone()),
            );
            let (name, reading) = (
                format!("R{}", count.next().expect("endless")),
                running.intersect(&only.to_isl(depth)),
            );
            before.read(&name, *old, cell, &reading)?;
            for (condition, cell) in ways {
                after.read(&name, *new, *cell, &reading.intersect(&condition.to_isl(depth)))?;
            }
        }
    }
    for &array in changed
        .iter()
        .filter(|array| array.index() < model.arrays.len() && model.outlives_nest(**array))
    {
        [&mut before, &mut after].into_iter().for_each(|flow| flow.read_at_end(array));
    }
    let too_long = || Cause::TooMany(MOST_COPIES, "copies of one value in a row");
    let before = before.resolved()?.ok_or_else(too_long)?;
    let after = after.sources()?;
    log::trace!("sources before: {:?}\nand after: {:?}", before.to_str().0, after.to_str().0);
    ensure(before.is_equal(&after)?, || {
        "lets a read see another write, or loses a last value".into()
    })
}

/// An array of the program's own moves into a buffer only if nothing flows in or out through it.
pub fn check_moved_arrays(model: &Model, program: &Model) -> Result<()> {
    for array in model.array_ids() {
        let (Storage::Memory(_), Storage::Buffer(_)) =
            (&model.arrays[array].storage, &program.arrays[array].storage)
        else {
            continue;
        };
        let moved = BTreeSet::from([array]);
        let mut flow = Dataflow::new(program, &moved);
        for (number, own) in effects(program).enumerate() {
            let running = instances(program, own);
            flow.write(own, &running, Origin::Effect(own.0, own.1))?;
            for (position, access) in program
                .accesses_of(own.2)
                .iter()
                .enumerate()
                .filter(|(_, own)| own.array == array && own.mode != Mode::Write)
            {
                let reading =
                    running.intersect(&access.only.to_isl(program.statements[own.0].depth()));
                flow.read(&format!("R{number}_{position}"), own, access.cell, &reading)?;
            }
        }
        let name = &model.arrays[array].name;
        ensure(!model.outlives_nest(array) && !flow.reads_initial(array)?, || {
            format!("drops the contents of '{name}'")
        })?;
    }
    Ok(())
}
