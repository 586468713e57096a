//! Candidates for a band that holds all remaining loops: the inner loop, cache tiles and register tiles.

use super::compute::{self, Axes, Variation};
use super::profile::Stride;
use super::search::{Best, Fusion, Prefix, Search};
use super::tree::{Carry, Kernel, Role, Row, Tree};
use crate::refusal::Result;
use std::rc::Rc;

/// Statements with fewer instances than this share of the busiest are the edges of a register tile.
const MAIN_SHARE: f64 = 0.2;
const MOST_STATEMENTS_IN_TILE: usize = 6;
/// Tiles are long in the inner loop, except where an access runs across rows.
const TILE_SHAPES: [(i128, i128); 5] = [(16, 0), (32, 768), (16, 192), (96, 384), (48, 48)];
const JAM_FACTORS: [i128; 7] = [2, 3, 4, 6, 8, 12, 1];
const VECTORS_PER_ROW: [i128; 4] = [1, 2, 4, 8];

/// The rows that a register tile runs along, jams and vectorizes.
#[derive(Clone, Copy)]
struct Assignment<'r> {
    run: &'r Row,
    jam: Option<&'r Row>,
    lanes: Option<&'r Row>,
}

impl Assignment<'_> {
    fn walks_lanes(&self) -> bool {
        self.lanes == Some(self.run)
    }

    /// The loops from those over register tiles inwards.
    fn tree(&self, kernel: Kernel, leaves: Tree) -> Tree {
        let (rows, width) = (kernel.rows, kernel.width);
        let mut tree =
            self.lanes.into_iter().fold(leaves, |body, row| Tree::nest(row, 1, Role::Lanes, body));
        tree = self.jam.into_iter().fold(tree, |body, row| Tree::nest(row, 1, Role::Jam, body));
        tree = Tree::nest(
            self.run,
            if self.walks_lanes() { width } else { 1 },
            Role::Run(Rc::new(kernel)),
            tree,
        );
        tree = self
            .lanes
            .filter(|_| !self.walks_lanes())
            .into_iter()
            .fold(tree, |body, row| Tree::nest(row, width, Role::Outer, body));
        self.jam.into_iter().fold(tree, |body, row| Tree::nest(row, rows, Role::Outer, body))
    }
}

fn plain(rows: &[Row]) -> Vec<(Row, i128)> {
    rows.iter().map(|row| (row.clone(), 1)).collect()
}

fn without(rows: &[Row], gone: &[Option<&Row>]) -> Vec<Row> {
    rows.iter().filter(|row| !gone.contains(&Some(row))).cloned().collect()
}

impl Search<'_> {
    /// `rows` are sorted from the heaviest to the lightest.
    pub(super) fn innermost_band(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        rows: &[Row],
        best: &mut Best,
    ) -> Result<()> {
        if let [only] = rows {
            let level = [(only.clone(), 1)];
            let leaves = self.plan(group, &prefix.then(&level), &[], Fusion::None)?;
            return best.offer(self.costs, self.wrap(prefix, &level, leaves)?);
        }
        let mut bodies = Vec::new();
        for inner in rows.iter().rev().take(4) {
            let outer = without(rows, &[Some(inner)]);
            let body = self.plan(
                group,
                &prefix.then(&plain(&outer)),
                std::slice::from_ref(inner),
                Fusion::Shared,
            )?;
            best.offer(self.costs, self.wrap(prefix, &plain(&outer), body.clone())?)?;
            bodies.push((outer, inner, body));
        }
        if !self.deserves_tiles(group) {
            return Ok(());
        }
        for (outer, inner, body) in bodies.into_iter().filter(|(.., body)| body.has_loops()).take(2)
        {
            self.offer_tiled(group, prefix, &outer, &[inner], &body, best)?;
        }
        let busiest = group
            .iter()
            .map(|&statement| self.costs.profiles[statement].instances)
            .fold(0.0, f64::max);
        let leaves = self.plan(group, &prefix.then(&plain(rows)), &[], Fusion::None)?;
        let mut main = leaves.statements();
        main.retain(|&statement| self.costs.profiles[statement].instances >= MAIN_SHARE * busiest);
        if leaves.has_loops()
            || group.len() > MOST_STATEMENTS_IN_TILE
            || busiest < 1000.0
            || !self.costs.target.has_room_for_tiles()
        {
            return Ok(());
        }
        let candidates = &rows[rows.len().saturating_sub(4)..];
        let choices = || candidates.iter().rev().map(Some).chain([None]);
        let mut ranked = Vec::new();
        for (run, lanes) in
            candidates.iter().flat_map(|run| choices().map(move |lanes| (run, lanes)))
        {
            for jam in choices().filter(|&jam| jam != Some(run) && jam != lanes) {
                let assignment = Assignment { run, jam, lanes };
                ranked.extend(
                    self.register_tile(&main, prefix, rows, assignment)?
                        .map(|(cycles, kernel)| (cycles, assignment, kernel)),
                );
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, assignment, kernel) in ranked.into_iter().take(4) {
            self.offer_kernel(prefix, rows, assignment, kernel, &leaves, best)?;
        }
        Ok(())
    }

    /// Offers cache tiles around `body`, which holds the loops over `inner`; the last is innermost.
    fn offer_tiled(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        outer: &[Row],
        inner: &[&Row],
        body: &Tree,
        best: &mut Best,
    ) -> Result<()> {
        let (batch, tiled) =
            outer.split_at((outer.len() + inner.len()).saturating_sub(4).min(outer.len()));
        let (last, middle) = inner.split_last().expect("a band has rows");
        for (short, long) in TILE_SHAPES {
            let sizes = tiled
                .iter()
                .map(|row| (row.clone(), short))
                .chain(middle.iter().map(|&row| (row.clone(), short.max(24) / 24 * 24)));
            let tiles =
                self.tiles(group, prefix, sizes.chain((long > 0).then(|| ((*last).clone(), long))));
            best.offer(
                self.costs,
                Prefix([plain(batch), tiles, plain(tiled)].concat()).around(body.clone()),
            )?;
        }
        Ok(())
    }

    fn offer_kernel(
        &mut self,
        prefix: &Prefix,
        rows: &[Row],
        assignment: Assignment,
        kernel: Kernel,
        leaves: &Tree,
        best: &mut Best,
    ) -> Result<()> {
        let outer = without(rows, &[Some(assignment.run), assignment.jam, assignment.lanes]);
        let (group, body) = (&leaves.statements(), assignment.tree(kernel.clone(), leaves.clone()));
        let Some(lanes) = assignment.lanes.filter(|_| !assignment.walks_lanes()) else {
            best.offer(self.costs, Prefix(plain(&outer)).around(body.clone()))?;
            let inner: Vec<_> = assignment.jam.into_iter().chain([assignment.run]).collect();
            return self.offer_tiled(group, prefix, &outer, &inner, &body, best);
        };
        // The panels of the wide operand stay cached while the rows go by.
        let (depth, across) = kernel.panel;
        let blocks = [(assignment.run.clone(), depth), (lanes.clone(), across * kernel.width)];
        let counts: &[usize] = if kernel.packs.is_empty() { &[0, 1, 2] } else { &[2] };
        for &count in counts {
            let tiles = self.tiles(group, prefix, blocks[..count].iter().cloned());
            best.offer(self.costs, Prefix([plain(&outer), tiles].concat()).around(body.clone()))?;
        }
        Ok(())
    }

    /// The best shape for a register tile, with its cycles, unless the assignment is illegal or idle.
    fn register_tile(
        &mut self,
        main: &[usize],
        prefix: &Prefix,
        rows: &[Row],
        assignment: Assignment,
    ) -> Result<Option<(f64, Kernel)>> {
        let (model, target, costs) = (self.costs.model, self.costs.target, self.costs);
        let fixed = prefix.fixed();
        // Lanes cannot branch, and the branches of jammed rows would defeat the predictor.
        if main.iter().any(|&each| !costs.profiles[each].branch_free) {
            return Ok(None);
        }
        let bytes =
            main.iter().map(|&each| costs.profiles[each].element_bytes).collect::<Option<Vec<_>>>();
        let bytes = bytes.and_then(|all| all.into_iter().max());
        let lanes = if assignment.lanes.is_some() {
            bytes.map_or(0, |bytes| target.vector_bytes / bytes)
        } else {
            1
        };
        let mut kernel = Kernel {
            main: main.to_vec(),
            rows: 2,
            width: 2,
            lanes,
            sparse: false,
            packs: Vec::new(),
            panel: (0, 0),
        };
        if assignment.lanes.is_some() && lanes < 2 {
            return Ok(None);
        }

        let outer = prefix.then(&plain(&without(
            rows,
            &[Some(assignment.run), assignment.jam, assignment.lanes],
        )));
        let trial =
            outer.around(assignment.tree(
                kernel.clone(),
                Tree::sequence(main.iter().copied().map(Tree::Leaf).collect()),
            ));
        let mut statements = Vec::new();
        for placed in costs.place(&trial) {
            let axes = placed.axes(
                placed
                    .path
                    .iter()
                    .position(|level| matches!(level.role, Role::Run(_)))
                    .expect("just built"),
            );
            let moves = |(direction, _): &(Vec<i128>, f64)| direction.iter().any(|&step| step != 0);
            let all = [&fixed[..], rows].concat();
            let exact = super::basis::directions(
                &all.iter()
                    .map(|row| super::basis::linear(&row[&placed.statement], axes.run.0.len()))
                    .collect::<Vec<_>>(),
                axes.run.0.len(),
            );
            if exact.is_none()
                || !moves(&axes.run)
                || moves(&axes.jam) != assignment.jam.is_some()
                || moves(&axes.lanes) != assignment.lanes.is_some()
            {
                return Ok(None);
            }
            let varies = Variation::new(model, &costs.profiles[placed.statement], &axes);
            statements.push((placed.statement, axes, varies));
        }
        let touches = |test: &dyn Fn(&super::profile::Touch, &Axes) -> bool| {
            statements.iter().any(|(statement, axes, _)| {
                costs.profiles[*statement].touches.values().any(|touch| test(touch, axes))
            })
        };
        let accumulates =
            touches(&|touch, axes| touch.writes && touch.stride(&axes.run.0) == Stride::None);
        let shares = assignment.jam.is_some()
            && touches(&|touch, axes| {
                touch.stride(&axes.jam.0) == Stride::None
                    && touch.stride(&axes.run.0) != Stride::None
            });
        let others = |row: &Row| [&fixed[..], &without(rows, &[Some(row)])].concat();
        let chained =
            self.graph.carry(main, &others(assignment.run), assignment.run)? != Carry::Nothing;
        let useful = match assignment.lanes {
            None => chained,
            Some(_) if assignment.walks_lanes() => {
                shares != chained && (shares || assignment.jam.is_none())
            }
            Some(_) => accumulates,
        };
        if !useful {
            return Ok(None);
        }
        if let Some(row) = assignment.lanes
            && self.graph.carry(main, &others(row), row)? != Carry::Nothing
        {
            let collides =
                touches(&|touch, axes| touch.writes && touch.stride(&axes.lanes.0) == Stride::None);
            kernel.sparse = !collides && self.graph.carries_sparsely(main, &others(row), row)?;
            if !kernel.sparse {
                return Ok(None);
            }
        }
        if assignment.jam.is_some()
            && assignment.lanes.is_some()
            && !assignment.walks_lanes()
            && costs.room > target.caches[2] as f64 / 2.0
        {
            for (statement, axes, varies) in &statements {
                kernel.packs.extend(self.packs(*statement, &fixed, axes, varies)?);
            }
        }

        let mut best: Option<(f64, Kernel)> = None;
        for rows in JAM_FACTORS.into_iter().filter(|&rows| (rows > 1) == assignment.jam.is_some()) {
            for vectors in VECTORS_PER_ROW
                .into_iter()
                .filter(|&vectors| vectors == 1 || assignment.lanes.is_some())
            {
                let shaped = Kernel { rows, width: vectors * lanes, ..kernel.clone() };
                let cycles = |(statement, axes, varies): &(usize, Axes, Variation)| {
                    compute::tiled(
                        model,
                        target,
                        *statement,
                        &costs.profiles[*statement],
                        &shaped,
                        axes,
                        varies,
                    )
                };
                let cycles: f64 = statements.iter().map(cycles).sum();
                if cycles < best.as_ref().map_or(f64::INFINITY, |(known, _)| known * 0.98) {
                    best = Some((cycles, shaped));
                }
            }
        }
        Ok(best.map(|(cycles, kernel)| {
            (cycles, Kernel { panel: self.panel(&kernel, bytes.unwrap_or(8)), ..kernel })
        }))
    }
}
