//! What was done to a nest and under which condition, in the user's names.

use crate::int::{Atom, Poly};
use crate::lower::{Code, Step};
use crate::model::{Array, ArrayId, Axis, LoopKey, Model, Node, Reason, Storage};
use crate::plan::{Loop, Plan, Role};
use std::rc::Rc;

/// The most arrays that a remark lists.
const MOST_NAMES: usize = 8;

pub struct Summary {
    /// Each starts with a verb.
    pub changes: Vec<String>,
    /// The part of the guard that ordinary calls fail.
    pub conditions: Vec<String>,
    /// All that the guard checks.
    pub checks: Vec<String>,
    pub heap_bytes: Option<String>,
    /// What each version is for. The changes are those of the first.
    pub versions: Vec<String>,
    /// Why the self-check that was asked for is not done.
    pub unchecked: Option<String>,
    /// The estimated speed-up on large inputs.
    pub gain: f64,
}

/// `a`, `a and b`, or `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

pub fn distinct(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    items.into_iter().for_each(|item| kept.extend((!kept.contains(&item)).then_some(item)));
    kept
}

/// The subscripts of an array from the slowest in memory to the fastest.
pub fn stored_order(array: &Array, rank: usize) -> impl Iterator<Item = usize> + use<> {
    let fastest = match &array.storage {
        Storage::Buffer(buffer) => Some(buffer.contiguous).filter(|&dim| dim < rank),
        _ => None,
    };
    (0..rank).filter(move |&dim| Some(dim) != fastest).chain(fastest)
}

/// `size` as it is unless the loops are nearly empty: without its constant lower bounds.
fn usual(size: &Poly) -> Poly {
    size.substitute(&|atom| match atom {
        Atom::Max(all) => {
            Some(Poly::max(all.iter().filter(|each| each.as_constant().is_none()).map(usual)))
        }
        _ => None,
    })
}

impl Model {
    /// What the user calls an iterator of the statement.
    pub fn counter_name(&self, statement: usize, depth: usize) -> String {
        let own = self.statements[statement].loops[depth];
        let named = self.counter_names.iter().find(|(of, _)| LoopKey::Source(*of) == own);
        named.map_or_else(|| format!("loop{}", depth + 1), |(_, name)| name.clone())
    }

    /// The source loops around the statement. Copies and fills add loops that have no name.
    pub fn source_depth(&self, statement: usize) -> usize {
        let loops = &self.statements[statement].loops;
        loops.iter().filter(|own| matches!(own, LoopKey::Source(_))).count()
    }

    /// The sizes of an array by subscript; `*` is a size that does not matter.
    pub fn sizes(&self, array: ArrayId) -> Vec<String> {
        self.sizes_as(array, |size| self.spelled_out(size).text(&|atom| self.name(atom)))
    }

    /// The sizes as a C declaration would give them.
    pub fn shape(&self, array: ArrayId) -> String {
        let sizes = self.sizes_as(array, |size| self.usual_text(size));
        let order = stored_order(&self.arrays[array], sizes.len());
        order.filter(|&dim| sizes[dim] != "1").map(|dim| format!("[{}]", sizes[dim])).collect()
    }

    pub fn heap_bytes(&self, code: &Code) -> Option<String> {
        code.versions[0].guard.iter().find_map(|step| match step {
            Step::Allocate(bytes) => Some(self.usual_text(bytes)),
            _ => None,
        })
    }

    fn usual_text(&self, size: &Poly) -> String {
        usual(&self.spelled_out(size)).text(&|atom| self.name(atom))
    }

    fn sizes_as(&self, array: ArrayId, text: impl Fn(&Poly) -> String) -> Vec<String> {
        match &self.arrays[array].storage {
            Storage::Memory(memory) => {
                let row = |pair: &[Poly]| match crate::int::divide(&pair[0], &pair[1]) {
                    (length, rest) if rest.is_zero() => text(&length),
                    _ => format!("({})/({})", text(&pair[0]), text(&pair[1])),
                };
                let choice = (memory.bases.len() > 1).then(|| "2".to_string());
                choice
                    .into_iter()
                    .chain(memory.tables.iter().map(|_| "*".into()))
                    .chain(["*".into()])
                    .chain(memory.strides.windows(2).map(row))
                    .collect()
            }
            Storage::Buffer(buffer) => {
                let size = |axis: &Axis| match axis {
                    Axis::Whole(range) => range.length(),
                    Axis::Folded { size, .. } => (*size).into(),
                };
                buffer.axes.iter().map(|axis| text(&size(axis))).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// What the loops around one statement do to it.
fn loop_changes(model: &Model, statement: usize, path: &[&Rc<Loop>]) -> Vec<String> {
    let depth = model.statements[statement].depth();
    let iterators = |level: &Loop| {
        (0..depth).filter(|&dim| level.plane[&statement].has(&Atom::Iter(dim))).collect::<Vec<_>>()
    };
    let name =
        |level: &Loop| iterators(level).last().map(|&dim| model.counter_name(statement, dim));
    let names = |test: &dyn Fn(&Loop) -> bool| {
        distinct(path.iter().filter(|level| test(level)).filter_map(|level| name(level)))
    };
    let kernel = path
        .iter()
        .find_map(|level| if let Role::Run(kernel) = &level.role { Some(kernel) } else { None });
    let is_register_tile = |level: &Loop| {
        let side = |other: &&Rc<Loop>| {
            other.plane == level.plane
                && kernel.is_some_and(|kernel| match other.role {
                    Role::Jam => level.tile == kernel.height,
                    Role::Lanes => level.tile == kernel.width,
                    _ => false,
                })
        };
        path.iter().any(side)
    };
    let is_front =
        |level: &Loop| level.plane[&statement].mentions(&|atom| matches!(atom, Atom::Floor(..)));

    let mut changes = Vec::new();
    let order = names(&|level| level.tile == 1 && !is_front(level));
    if order != distinct((0..depth).map(|dim| model.counter_name(statement, dim)))
        && order.len() == depth
    {
        changes.push(format!("reordered the loops to ({})", order.join(", ")));
    }
    let mut add = |verb: &str, names: Vec<String>, rest: String| {
        changes.extend((!names.is_empty()).then(|| format!("{verb} {}{rest}", listed(&names))))
    };
    add("skewed", names(&|level| iterators(level).len() > 1 && !is_front(level)), String::new());
    add("tiled", names(&|level| level.tile > 1 && !is_register_tile(level)), String::new());
    if let Some(kernel) = kernel.filter(|kernel| kernel.main.contains(&statement)) {
        add(
            "jammed",
            names(&|level| matches!(level.role, Role::Jam)),
            format!(" by {}", kernel.height),
        );
        add(
            "vectorized",
            names(&|level| matches!(level.role, Role::Lanes)),
            format!(" by {}", kernel.width),
        );
        let packed = model
            .nodes
            .reachable(kernel.packs.iter().map(|pack| pack.node))
            .into_iter()
            .filter_map(|node| match model.nodes[node] {
                Node::Read(cell) => {
                    Some(format!("'{}'", model.arrays[model.nodes[cell].array].name))
                }
                _ => None,
            });
        add("packed", distinct(packed), String::new());
    }
    add("threaded", names(&|level| matches!(level.role, Role::Threads)), String::new());
    changes
}

fn storage_changes(model: &Model) -> Vec<String> {
    let change = |array: ArrayId| {
        let Storage::Buffer(buffer) = &model.arrays[array].storage else { return None };
        let shape = model.shape(array);
        match (buffer.expanded, shape.is_empty()) {
            (true, true) => None,
            (true, false) => Some(format!("expanded '{}' to {shape}", buffer.original)),
            (false, true) => Some(format!("contracted '{}' to a register", buffer.original)),
            (false, false) => Some(format!("contracted '{}' to {shape}", buffer.original)),
        }
    };
    model.array_ids().filter_map(change).collect()
}

/// Overlaps, periods and small sizes. The other checks fail only for programs at the edge of their types.
pub fn conditions(reasons: &[Reason]) -> Vec<String> {
    let apart = reasons.iter().flat_map(|reason| match reason {
        Reason::Disjoint(a, b) => vec![format!("'{a}'"), format!("'{b}'")],
        _ => Vec::new(),
    });
    let overlap = match &distinct(apart)[..] {
        [] => None,
        names @ ([_] | [_, _]) => Some(format!("{} do not overlap", listed(names))),
        names if names.len() > MOST_NAMES => Some(format!(
            "{} and {} others do not overlap where written",
            names[..MOST_NAMES / 2].join(", "),
            names.len() - MOST_NAMES / 2
        )),
        names => Some(format!("{} do not overlap where written", listed(names))),
    };
    let large = reasons.contains(&Reason::Worthwhile).then(|| "the sizes are large enough".into());
    let special = reasons.iter().filter(|reason| {
        matches!(
            reason,
            Reason::RowsApart | Reason::ArraysApart | Reason::WrapsOnce | Reason::UsualSteps
        )
    });
    large.into_iter().chain(overlap).chain(special.map(Reason::to_string)).collect()
}

impl Summary {
    pub fn new(plans: &[Plan], code: &Code, notes: &[String]) -> Self {
        let (model, plan) = (code.versions[0].model(), &plans[0]);
        let paths = plan.tree.paths();
        let deepest =
            (0..model.statements.len()).map(|own| model.source_depth(own)).max().unwrap_or(0);
        let (mut fused, mut distributed) = (false, false);
        for ((a, ours), (b, theirs)) in paths
            .iter()
            .flat_map(|first| paths.iter().map(move |second| (first, second)))
            .filter(|(a, b)| a.0 < b.0)
        {
            let shared: Vec<_> = ours
                .iter()
                .zip(theirs)
                .take_while(|(x, y)| Rc::ptr_eq(x, y))
                .map(|(level, _)| level)
                .collect();
            let common = model.statements[*a].common_depth(&model.statements[*b]);
            let moving =
                shared.iter().filter(|level| level.plane[a].varies() && level.plane[b].varies());
            fused |= distinct(moving.map(|level| format!("{:?}", level.plane[a]))).len() > common;
            distributed |= shared.iter().filter(|level| level.tile == 1).count() < common;
        }
        let shape = [
            (distributed, "distributed the statements"),
            (fused, "fused loops"),
            (!plan.interiors.is_empty(), "split off the borders"),
        ]
        .into_iter()
        .filter(|(done, _)| *done)
        .map(|(_, words)| words.to_string());
        let busy = paths
            .iter()
            .filter(|(own, _)| *own == plan.busiest || model.source_depth(*own) == deepest);
        let mut changes = distinct(
            shape
                .chain(storage_changes(model))
                .chain(busy.flat_map(|(own, path)| loop_changes(model, *own, path))),
        );
        if changes.is_empty() {
            changes.push("regenerated the loops in their order".into());
        }
        changes.extend_from_slice(notes);
        let reasons = code.reasons();
        Self {
            changes,
            conditions: conditions(&reasons),
            checks: reasons.iter().map(Reason::to_string).collect(),
            heap_bytes: model.heap_bytes(code),
            versions: plans.iter().map(|plan| plan.purpose.clone()).collect(),
            unchecked: None,
            gain: plan.gain,
        }
    }
}
