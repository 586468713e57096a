//! The loops that run on threads.

use crate::cost::Estimator;
use crate::deps::Dependence;
use crate::int::{Poly, function};
use crate::ir::{Op, Type};
use crate::isl::{Dim, Map};
use crate::plan::{Hyperplane, Loop, Role, Tree};
use crate::refusal::Result;
use std::rc::Rc;

pub struct Threader<'a> {
    pub costs: &'a Estimator<'a>,
    /// Thread whatever can be, however little work it holds.
    pub force: bool,
}

impl Threader<'_> {
    /// `tree` with the outermost parallel loop of each path on threads.
    pub fn thread(&self, tree: &Tree, dependences: &[Dependence], starts: f64) -> Result<Tree> {
        let statements = tree.statements();
        let inside =
            |each: &&Dependence| statements.contains(&each.from) && statements.contains(&each.to);
        let dependences: Vec<_> = dependences.iter().filter(inside).cloned().collect();
        let work: f64 = statements
            .iter()
            .map(|&statement| self.costs.profiles[statement].instances.typical())
            .sum();
        let level = match tree {
            Tree::Sequence(children) => {
                let children =
                    children.iter().map(|child| self.thread(child, &dependences, starts));
                return Ok(Tree::Sequence(children.collect::<Result<_>>()?));
            }
            Tree::Loop(level)
                if matches!(level.role, Role::Outer)
                    && (self.force
                        || work / starts >= self.costs.target.costs.threaded_instances) =>
            {
                level
            }
            _ => return Ok(tree.clone()),
        };
        let model = self.costs.model;
        // errno belongs to the calling thread, and so may the value of an unknown function. Reals
        // of more than eight bytes follow modes that the workers do not take over.
        let is_bound = model.nodes_of(&statements).into_iter().any(|node| {
            model.op(node) == Some(Op::Call { on_any_thread: false })
                || matches!(model.type_of(node), Type::Float { bytes: 9.., .. })
        });
        let length = self.length(level);
        let (tied, forward, backward) = self.split(level, &dependences)?;
        if !is_bound && !forward && !backward && (length >= 2.0 || self.force) {
            return Ok(Tree::nest(&level.plane, level.tile, Role::Threads, level.body.clone()));
        }
        if let Tree::Loop(inner) = &level.body
            && level.tile > 1
            && inner.tile > 1
            && matches!(inner.role, Role::Outer)
            && !(is_bound || backward || self.split(inner, &dependences)?.2)
            && self.split(inner, &tied)?.1
        {
            // Tiles on one anti-diagonal of a permutable pair do not depend on each other.
            let sum = |&statement: &usize| {
                (
                    statement,
                    level.plane[&statement].floor(level.tile)
                        + inner.plane[&statement].floor(inner.tile),
                )
            };
            let front: Hyperplane = Rc::new(statements.iter().map(sum).collect());
            return Ok(Tree::nest(
                &front,
                1,
                Role::Outer,
                Tree::nest(&level.plane, level.tile, Role::Threads, level.body.clone()),
            ));
        }
        Ok(Tree::nest(
            &level.plane,
            level.tile,
            Role::Outer,
            self.thread(&level.body, &tied, starts * length.max(1.0))?,
        ))
    }

    fn length(&self, level: &Loop) -> f64 {
        let of_statement = |statement: usize| {
            let extents = &self.costs.profiles[statement].extents;
            crate::plan::linear(&level.plane[&statement], extents.len())
                .iter()
                .zip(extents)
                .map(|(factor, extent)| factor.abs() as f64 * extent.typical())
                .sum()
        };
        level.body.statements().into_iter().map(of_statement).fold(0.0, f64::max)
            / level.tile as f64
    }

    /// The dependences within one iteration of the loop, and whether any go to a later or an earlier one.
    fn split(
        &self,
        level: &Loop,
        dependences: &[Dependence],
    ) -> Result<(Vec<Dependence>, bool, bool)> {
        let time = |statement: usize| {
            let value: Poly = level.plane[&statement].floor(level.tile);
            function(self.costs.model.statements[statement].depth(), [&value])
        };
        let (any, mut tied, mut forward, mut backward) =
            (Map::everything(1, 1), Vec::new(), false, false);
        for each in dependences {
            let pairs = |order: Map| {
                each.relation.intersect(
                    &time(each.from).apply_range(&order).apply_range(&time(each.to).reverse()),
                )
            };
            forward = forward || !pairs(any.order_lt(Dim::In, 0, Dim::Out, 0)).is_empty()?;
            backward = backward || !pairs(any.order_lt(Dim::Out, 0, Dim::In, 0)).is_empty()?;
            tied.push(Dependence { relation: pairs(any.agreeing(1)), ..each.clone() });
        }
        Ok((tied, forward, backward))
    }
}
