//! Tests on data: in front of the loops that they skip, in register tiles, and sampled by the guard.

use super::code::{LoopKind, Rvalue, Step, Temp};
use super::kernel::Tile;
use super::packing::Panel;
use super::values::Instance;
use super::writer::Writer;
use crate::cost::DENSITY_LEVELS;
use crate::int::{Ast, Atom, Cond, Poly, bounds};
use crate::ir::Type;
use crate::model::{Node, NodeId, Storage};
use crate::refusal::{Refusal, Result};

/// The instances at which the guard tries a test, and the places that it looks at to find them.
const SAMPLES: i128 = 16;
const MOST_PLACES: i128 = 64;
/// Per loop, the step from place to place in 1024ths of its range. No two are in a simple ratio.
const SPREAD: [i128; crate::limits::DEPTH + 1] = [633, 425, 751, 311, 557, 167, 891, 239, 97];
/// Ends the loop whose variable is set to it.
const PAST_ANY_BOUND: i128 = 1 << 60;

impl Writer<'_> {
    fn outcome(&mut self, test: NodeId, instance: &mut Instance) -> Result<Temp> {
        let value = self.node(test, instance)?;
        if value.wide { Err(Refusal::internal("lanes differ in a test")) } else { Ok(value.temp) }
    }

    /// Adds the steps of `write` for where `test` holds, and without that test in them.
    pub fn behind(
        &mut self,
        test: NodeId,
        instance: &mut Instance,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outcome = self.outcome(test, instance)?;
        let outer = self.passed.replace(test);
        let then = self.branch(write)?;
        self.passed = outer;
        self.push(Step::If { test: outcome, then, otherwise: Vec::new() });
        Ok(())
    }

    /// The test that a loop's one statement has, with that statement in the first iteration, if it
    /// has the same outcome in all iterations.
    pub fn invariant_test(
        &self,
        node: &Ast,
        statements: &[usize],
        is_parallel: bool,
    ) -> Option<(NodeId, Instance)> {
        let Ast::For { var, first, body, .. } = node else { return None };
        let [Ast::Instance { index, coordinates }] = &body[..] else { return None };
        let (model, statement) = (self.model, &self.model.statements[statements[*index]]);
        let moves = |poly: &Poly| poly.at(coordinates).has(&Atom::Var(*var));
        // A cell that one iteration writes and the others read would be a dependence between them.
        let is_safe = |array| {
            let mut written = statement.effects.iter().map(|effect| model.nodes[effect.cell].array);
            (is_parallel && statement.effects.len() == 1) || written.all(|own| own != array)
        };
        let stays = |node: NodeId| match &model.nodes[node] {
            Node::Read(cell) => {
                let cell = &model.nodes[*cell];
                cell.pointer.is_none() && !cell.subscripts.iter().any(moves) && is_safe(cell.array)
            }
            Node::Index(value, _) => !moves(value),
            Node::Test(test) => !test.polys().into_iter().any(moves),
            _ => true,
        };
        let test = statement
            .test()
            .filter(|&test| model.nodes.reachable([test]).into_iter().all(stays))?;
        let point = coordinates.iter().map(|each| each.with(&Atom::Var(*var), first)).collect();
        let always = statement.effects.iter().all(|effect| effect.only.as_bool() == Some(true));
        always.then(|| (test, Instance::scalar(statements[*index], point)))
    }

    fn test_of(&self, tile: &Tile) -> NodeId {
        self.model.statements[tile.kernel.main[0]].test().expect("a gated tile has a test")
    }

    fn all_rows_pass(&mut self, tile: &Tile, step: u32) -> Result<Temp> {
        let mut there = tile.clone();
        there.points[0]
            .iter_mut()
            .for_each(|each| *each = each.with(&Atom::Var(tile.run), &Poly::var(step)));
        let [mut all, none] = [-1, 0].map(|truth| self.define(Rvalue::Constant(truth, Type::BOOL)));
        for row in 0..tile.kernel.height {
            let own = self.outcome(self.test_of(tile), &mut there.instance(0, row, 0))?;
            all = self.define(Rvalue::Select(all, own, none));
        }
        Ok(all)
    }

    /// Moves the variable `end` back to a step at which all rows of the tile pass their test, or
    /// in front of the current step if they do not pass there.
    pub fn trim(&mut self, tile: &Tile, end: u32) -> Result<()> {
        let (here, tries) = (Poly::var(tile.run), self.new_var());
        self.when(Cond::at_most(&here, Poly::var(end)), |writer| {
            let body = writer.body(|writer| {
                let test = writer.all_rows_pass(tile, end)?;
                let (then, otherwise) = (
                    vec![Step::Assign(tries, PAST_ANY_BOUND.into())],
                    vec![Step::Assign(end, Poly::var(end) - 1)],
                );
                writer.push(Step::If { test, then, otherwise });
                Ok(())
            })?;
            writer.forget();
            let test = writer.all_rows_pass(tile, tile.run)?;
            let back = Step::For {
                var: tries,
                first: here.clone() + 1,
                last: Poly::var(end),
                step: 1,
                kind: LoopKind::Final,
                body,
            };
            writer.push(Step::If {
                test,
                then: vec![back],
                otherwise: vec![Step::Assign(end, here.clone() - 1)],
            });
            writer.forget();
            Ok(())
        })
    }

    /// One step of a gated tile. What the rows share is loaded once, in front of their tests.
    pub fn gated_step(&mut self, tile: &Tile, panels: &[Panel]) -> Result<()> {
        let (model, statement) = (self.model, tile.kernel.main[0]);
        let instance = |writer: &Self, row, chunk| Instance {
            packed: writer.packed_operands(tile, panels, statement, row, chunk),
            ..tile.instance(0, row, chunk)
        };
        for node in model.nodes_of(&[statement]) {
            let Node::Read(cell) = model.nodes[node] else { continue };
            let (cell, subscripts) = (&model.nodes[cell], tile.subscripts(0, &model.nodes[cell]));
            let is_shared = !subscripts.iter().any(|each| each.has(&Atom::Iter(0)));
            for chunk in (0..tile.chunks()).filter(|_| {
                is_shared && !matches!(model.arrays[cell.array].storage, Storage::Local)
            }) {
                self.node(node, &mut instance(self, 0, chunk))?;
            }
        }
        for row in 0..tile.kernel.height {
            let mut first = instance(self, row, 0);
            first.silenced.clear();
            self.behind(self.test_of(tile), &mut first, |writer| {
                // The source skips a whole loop here, so it never multiplies zero by infinity.
                writer.push(Step::NoSpeculation);
                (0..tile.chunks())
                    .try_for_each(|chunk| writer.instance(&instance(writer, row, chunk)))
            })?;
        }
        Ok(())
    }

    /// Sets the variable `level` by the share of a few of the statement's instances that pass its test.
    pub fn sample(&mut self, statement: usize, level: u32) -> Result<()> {
        let own = &self.model.statements[statement];
        let [place, tried, passed] = [(); 3].map(|()| self.new_var());
        let point: Vec<_> = (0..own.depth()).map(|_| self.new_var()).collect();
        let iterators: Vec<_> = point.iter().copied().map(Poly::var).collect();
        let is_instance = Cond::from_isl(&own.domain)?.map(&|poly| poly.at(&iterators));
        [tried, passed].into_iter().for_each(|var| self.push(Step::Assign(var, 0.into())));
        let body = self.body(|writer| {
            for (dim, &var) in point.iter().enumerate() {
                let (range, share) =
                    (bounds(&own.domain, dim)?, (Poly::var(place) * SPREAD[dim]).modulo(1024));
                writer.push(Step::Assign(var, (range.length() * share).floor(1024) + range.low));
            }
            writer.when(is_instance, |writer| {
                let test = writer.outcome(
                    own.test().expect("it is sampled"),
                    &mut Instance::scalar(statement, iterators),
                )?;
                writer.push(Step::If {
                    test,
                    then: vec![Step::Assign(passed, Poly::var(passed) + 1)],
                    otherwise: Vec::new(),
                });
                writer.push(Step::Assign(tried, Poly::var(tried) + 1));
                let next = Poly::select(
                    Cond::less(Poly::var(tried), SAMPLES),
                    Poly::var(place),
                    MOST_PLACES.into(),
                );
                writer.push(Step::Assign(place, next));
                Ok(())
            })
        })?;
        self.push(Step::For {
            var: place,
            first: 1.into(),
            last: MOST_PLACES.into(),
            step: 1,
            kind: LoopKind::Final,
            body,
        });
        // An instance that was not found counts as passing.
        let (passing, per_level) =
            (Poly::var(passed) - Poly::var(tried) + SAMPLES, SAMPLES / (DENSITY_LEVELS - 1));
        self.push(Step::Assign(level, (passing + 1).floor(per_level) + 1));
        Ok(())
    }
}
