//! Loops that scan the statements' domains in the order of the plan.
//!
//! Outer loops run over the rational shadow of what is inside them, so each statement appears once.
//! Innermost loops come from isl's AST generator, with the outer variables as parameters; they and
//! their conditions are exact.

use super::code::{LoopKind, Step, Temp};
use super::values::Instance;
use super::writer::Writer;
use crate::int::{Ast, Atom, Cond, Instances, Poly, function};
use crate::ir::{Op, ValueId};
use crate::isl::Set;
use crate::limits;
use crate::plan::{Loop, Role, Tree};
use crate::refusal::{Cause, Refusal, Result};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Splitting a loop at the bounds of more statements than this makes too much code.
const MOST_SEPARATED: usize = 4;

type Extreme = fn(Vec<Poly>) -> Poly;
type Results = Vec<(ValueId, Temp)>;

/// What is left to scan inside the loops written so far.
#[derive(Clone)]
pub struct Slice {
    /// Per statement, its instances for the current values of the variables.
    pub instances: BTreeMap<usize, Set>,
    /// What is known about the parameters and variables.
    pub context: Set,
}

/// A loop's range, inside a condition on the outer variables.
pub struct Bounds {
    pub guard: Cond,
    pub first: Poly,
    pub last: Poly,
}

/// Where `row` lies in the tile with the number `index`.
pub fn in_tile(row: &Poly, tile: i128, index: Poly) -> Cond {
    let start = index * tile;
    match tile {
        1 => Cond::zero(start - row),
        _ => Cond::all([Cond::at_most(&start, row), Cond::less(row, start + tile)]),
    }
}

/// Whether a piece of the shadow ends at a size that the `bounds` of its hull do not know. A loop to
/// those could count through any number of empty iterations. An outer counter alone limits that.
fn may_overshoot(shadow: &Set, counter: &Atom, side: usize, bounds: &[Poly]) -> Result<bool> {
    let is_size = |atom: &Atom| matches!(atom, Atom::Param(_));
    if shadow.n_basic_set()? < 2 || bounds.iter().any(|own| own.varies() && !own.mentions(&is_size))
    {
        return Ok(false);
    }
    let is_new = |atom: &Atom| is_size(atom) && !bounds.iter().any(|own| own.has(atom));
    for piece in shadow.pieces()? {
        let sides: [_; 2] = Cond::from_isl(&Set::from_basic_set(&piece))?.bounds_on(counter).into();
        if sides[side].iter().any(|own| own.mentions(&is_new)) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Writer<'_> {
    /// The whole body, and the results that it ends with.
    pub fn nest(&mut self, tree: &Tree) -> Result<(Vec<Step>, Results)> {
        let instances = self
            .model
            .statements
            .iter()
            .map(|statement| statement.domain.clone())
            .enumerate()
            .collect();
        let mut results = Vec::new();
        let body = self.body(|writer| {
            writer.push(Step::Assign(Self::THREAD, 0.into()));
            writer.clear_panels()?;
            writer.tree(tree, &Slice { instances, context: writer.model.context.clone() })?;
            writer.forget();
            for &(value, cell) in &writer.model.results {
                results.push((
                    value,
                    writer
                        .read(&writer.model.nodes[cell], &mut Instance::scalar(0, Vec::new()))?
                        .temp,
                ));
            }
            Ok(())
        })?;
        Ok((body, results))
    }

    pub fn tree(&mut self, tree: &Tree, slice: &Slice) -> Result<()> {
        let level = match tree {
            Tree::Leaf(_) => return self.scan(None, tree, slice),
            Tree::Sequence(children) => {
                return children.iter().try_for_each(|child| self.tree(child, slice));
            }
            Tree::Loop(level)
                if level.tile == 1
                    && !level.body.has_loops()
                    && !matches!(level.role, Role::Threads) =>
            {
                return self.scan(Some(level), &level.body, slice);
            }
            Tree::Loop(level) => level,
        };
        let var = self.new_var();
        let Some((bounds, inner)) = self.enter(level, var, slice)? else { return Ok(()) };
        let kind = match level.role {
            Role::Threads => LoopKind::Threads {
                thread: Self::THREAD,
                worthwhile: self.threads_worthwhile.clone(),
            },
            Role::Run(_) | Role::Jam => LoopKind::Final,
            _ => LoopKind::Outer,
        };
        self.when(bounds.guard.clone(), |writer| {
            writer.loops.push((level.clone(), var));
            let body = writer.body(|writer| match &level.role {
                Role::Run(kernel) => writer.run(kernel, &bounds.last, &inner),
                _ => writer.tree(&level.body, &inner),
            })?;
            writer.loops.pop();
            writer.push(Step::For {
                var,
                first: bounds.first.clone(),
                last: bounds.last.clone(),
                step: 1,
                kind,
                body,
            });
            Ok(())
        })
    }

    /// The range of a loop over `var` and what is left inside it; `None` if that is nothing.
    fn enter(&mut self, level: &Loop, var: u32, slice: &Slice) -> Result<Option<(Bounds, Slice)>> {
        let (mut instances, mut shadow) = (BTreeMap::new(), Set::nothing(0).params());
        for statement in level.body.statements() {
            let here = in_tile(&level.plane[&statement], level.tile, Poly::var(var))
                .to_isl(self.model.statements[statement].depth());
            let own = slice.instances[&statement].intersect(&here);
            shadow = shadow.union(&own.params().remove_divs());
            instances.insert(statement, own);
        }
        let shadow = shadow.intersect(&slice.context).coalesce().remove_divs();
        if shadow.is_empty()? {
            return Ok(None);
        }
        let hull = Set::from_basic_set(&shadow.simple_hull());
        let counter = Atom::Var(var);
        let split = |condition: Cond| {
            let (lower, upper) = condition.bounds_on(&counter);
            (
                Cond::all(
                    condition
                        .conjuncts()
                        .into_iter()
                        .filter(|part| !part.mentions(&|atom| *atom == counter)),
                ),
                [lower, upper],
            )
        };
        let (guard, sides) = split(Cond::from_isl(&hull.gist(&slice.context).remove_divs())?);
        let mut ends = Vec::new();
        for (side, bounds) in sides.into_iter().enumerate() {
            // The tightest bound within a piece, and the loosest over the pieces that are not empty.
            let (tightest, loosest, neutral): (Extreme, Extreme, i128) = match side {
                0 => (Poly::max, Poly::min, 1 << 60),
                _ => (Poly::min, Poly::max, -(1 << 60)),
            };
            let mut pieces = vec![(Cond::from(true), bounds.clone())];
            if bounds.is_empty() || may_overshoot(&shadow, &counter, side, &bounds)? {
                let each = shadow.pieces()?.into_iter().map(|piece| {
                    Cond::from_isl(&Set::from_basic_set(&piece).gist(&slice.context).remove_divs())
                });
                pieces = each
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .filter(|piece| piece.as_bool().is_none())
                    .map(split)
                    .map(|(guard, sides)| (guard, [&bounds[..], &sides[side]].concat()))
                    .collect();
            }
            if pieces.is_empty() || pieces.iter().any(|(_, bounds)| bounds.is_empty()) {
                return Err(Refusal::internal("a generated loop has no bound"));
            }
            self.confine(var, pieces.iter().flat_map(|(_, bounds)| bounds));
            ends.push(loosest(
                pieces
                    .into_iter()
                    .map(|(guard, bounds)| Poly::select(guard, tightest(bounds), neutral.into()))
                    .collect(),
            ));
        }
        let (last, first) = (ends.remove(1), ends.remove(0));
        let context = slice.context.intersect(&hull).remove_redundancies();
        Ok(Some((Bounds { guard, first, last }, Slice { instances, context })))
    }

    /// The statements of `leaves`, in the innermost loop `level` if there is one.
    fn scan(&mut self, level: Option<&Rc<Loop>>, leaves: &Tree, slice: &Slice) -> Result<()> {
        let all = leaves.statements();
        let bordered: Vec<_> =
            all.iter().copied().filter(|own| self.borders.contains_key(own)).collect();
        // Too many statements to separate still need no tests where they all run.
        let is_crowded = all.len() > MOST_SEPARATED
            && level.is_some_and(
                |level| matches!(level.role, Role::Inner(carry) if carry.is_parallel()),
            );
        let split = if bordered.is_empty() && is_crowded { &all } else { &bordered };
        let stretches = level.map(|level| self.stretches(level, split, slice)).transpose()?;
        let Some([before, middle, after]) = stretches.flatten() else {
            return self.scan_stretch(level, leaves, slice, false);
        };
        let at_border = !bordered.is_empty();
        [(before, at_border), (middle, false), (after, at_border)]
            .iter()
            .try_for_each(|(part, at_border)| self.scan_stretch(level, leaves, part, *at_border))
    }

    /// A stretch `at_border` is short, so it gets little code and no vectors.
    fn scan_stretch(
        &mut self,
        level: Option<&Rc<Loop>>,
        leaves: &Tree,
        slice: &Slice,
        at_border: bool,
    ) -> Result<()> {
        let (mut statements, mut schedules) = (Vec::new(), Vec::new());
        for (position, statement) in (0_i128..).zip(leaves.statements()) {
            let row = level.map_or(Poly::default(), |level| level.plane[&statement].clone());
            let time = function(self.model.statements[statement].depth(), &[row, position.into()]);
            let all = slice.instances[&statement].clone();
            let parts = match self.borders.get(&statement) {
                None => vec![(statement, all)],
                Some(border) if at_border => vec![(border.statement, all)],
                Some(border) => vec![
                    (statement, self.interior(statement, slice)),
                    (border.statement, all.subtract(&border.interior).coalesce()),
                ],
            };
            for (doer, instances) in parts {
                statements.push(doer);
                schedules.push(time.intersect_domain(&instances));
            }
        }
        let kind = match level.map(|level| &level.role) {
            // LLVM would vectorize a running minimum in an order of its own.
            Some(Role::Inner(carry)) if !carry.is_parallel() && self.has_extremes(&statements) => {
                LoopKind::Final
            }
            Some(Role::Inner(carry)) if !at_border => {
                LoopKind::Inner { parallel: carry.is_parallel() }
            }
            _ => LoopKind::Final,
        };
        let count = leaves.statements().len();
        let atomic = at_border || count > 1 && (kind == LoopKind::Final || count > MOST_SEPARATED);
        let vars = [self.new_var(), self.new_var()];
        let instances =
            Instances { schedules: &schedules, vars: &vars, context: &slice.context, atomic };
        let ast = crate::int::generate(&instances)?;
        super::coverage::check(&ast, &instances)?;
        self.ast(&ast, &statements, &|var| {
            if var == vars[0] { kind.clone() } else { LoopKind::Final }
        })
    }

    fn has_extremes(&self, statements: &[usize]) -> bool {
        self.model
            .nodes_of(statements)
            .into_iter()
            .any(|node| self.model.op(node) == Some(Op::FloatExtreme))
    }

    /// In a partial register tile, runs as much of the loop over the lanes as fills whole vectors.
    /// Returns where the rest starts.
    fn whole_vectors(&mut self, node: &Ast, statements: &[usize]) -> Result<Option<Poly>> {
        let kernel = self.loops.iter().find_map(|(level, _)| {
            if let Role::Run(kernel) = &level.role { Some(kernel.clone()) } else { None }
        });
        let (Some(kernel), Ast::For { var, first, last, step: 1, body }) = (kernel, node) else {
            return Ok(None);
        };
        let main = |node: &Ast| match node {
            Ast::Instance { index, coordinates } if kernel.main.contains(&statements[*index]) => {
                Some((statements[*index], coordinates.clone()))
            }
            _ => None,
        };
        // Packed tiles have code of their own for their edges.
        let applies = kernel.lanes > 1
            && !kernel.checks_lanes
            && (kernel.packs.is_empty() || kernel.is_gated);
        let Some(instances) = body.iter().map(main).collect::<Option<Vec<_>>>().filter(|_| applies)
        else {
            return Ok(None);
        };
        let body = self.body(|writer| {
            instances.into_iter().try_for_each(|(statement, coordinates)| {
                let point = |lane: i128| {
                    coordinates
                        .iter()
                        .map(|each| each.with(&Atom::Var(*var), &(Poly::var(*var) + lane)))
                        .collect()
                };
                writer.instance(&Instance {
                    statement,
                    points: (0..kernel.lanes).map(point).collect(),
                    ..Instance::default()
                })
            })
        })?;
        let end = last.clone() - (kernel.lanes - 1);
        self.push(Step::For {
            var: *var,
            first: first.clone(),
            last: end,
            step: kernel.lanes,
            kind: LoopKind::Final,
            body,
        });
        Ok(Some(Poly::var(*var)))
    }

    fn ast_loop(
        &mut self,
        node: &Ast,
        statements: &[usize],
        kind: &dyn Fn(u32) -> LoopKind,
    ) -> Result<()> {
        let Ast::For { var, first, last, step, body } = node else { unreachable!("a loop") };
        let first = self.whole_vectors(node, statements)?.unwrap_or(first.clone());
        let body = self.body(|writer| writer.ast(body, statements, kind))?;
        let kind = super::parallel::vouched(kind(*var), *var, *step, &body);
        self.push(Step::For { var: *var, first, last: last.clone(), step: *step, kind, body });
        Ok(())
    }

    fn ast(
        &mut self,
        nodes: &[Ast],
        statements: &[usize],
        kind: &dyn Fn(u32) -> LoopKind,
    ) -> Result<()> {
        for node in nodes {
            match node {
                Ast::For { var, first, last, .. } => {
                    self.confine(*var, [first, last]);
                    let is_parallel = kind(*var) == LoopKind::Inner { parallel: true };
                    let write = |writer: &mut Self| writer.ast_loop(node, statements, kind);
                    match self.invariant_test(node, statements, is_parallel) {
                        Some((test, mut instance)) => self
                            .when(Cond::at_most(first, last), |writer| {
                                writer.behind(test, &mut instance, write)
                            })?,
                        None => write(self)?,
                    }
                }
                Ast::If { condition, then, otherwise } => {
                    self.choose(
                        condition.clone(),
                        |writer| writer.ast(then, statements, kind),
                        |writer| writer.ast(otherwise, statements, kind),
                    )?;
                }
                Ast::Instance { index, coordinates } => {
                    if coordinates.iter().any(|each| {
                        each.reach(&|atom| self.magnitude(atom)) > limits::ITERATOR_MAGNITUDE
                    }) {
                        return Err(Cause::WideCounters.into());
                    }
                    self.instance(&Instance::scalar(statements[*index], coordinates.clone()))?;
                }
            }
        }
        Ok(())
    }
}
