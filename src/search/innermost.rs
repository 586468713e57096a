//! Candidates for a band that holds all remaining loops: the inner loop, cache tiles and register tiles.

use super::levels::{Best, Fusion, Prefix, Search};
use crate::cost::{Axes, Real, Reference, Stride, Variation};
use crate::int::Atom;
use crate::ir::Type;
use crate::limits::DEPTH;
use crate::model::Effect;
use crate::plan::{Carry, Hyperplane, Kernel, Role, Tree};
use crate::refusal::Result;
use std::rc::Rc;

/// Statements with fewer instances than this share of the busiest are the edges of a register tile.
const MAIN_SHARE: f64 = 0.2;
/// A larger register tile must be this much cheaper than a smaller one.
const SMALLER_BONUS: f64 = 0.98;
const LEAST_TILED_INSTANCES: f64 = 1000.0;
const MOST_STATEMENTS_IN_TILE: usize = 6;
/// Tiles are long in the inner loop, except where an access runs across rows.
const TILE_SHAPES: [(i128, i128); 5] = [(16, 0), (32, 768), (16, 192), (96, 384), (48, 48)];
const JAM_FACTORS: [i128; 7] = [2, 3, 4, 6, 8, 12, 1];
const VECTORS_PER_ROW: [i128; 4] = [1, 2, 4, 8];

/// The planes that a register tile runs along, jams and vectorizes.
#[derive(Clone, Copy)]
struct Assignment<'r> {
    run: &'r Hyperplane,
    jam: Option<&'r Hyperplane>,
    lanes: Option<&'r Hyperplane>,
}

impl Assignment<'_> {
    fn walks_lanes(&self) -> bool {
        self.lanes == Some(self.run)
    }

    /// The loops from those over register tiles inwards.
    fn tree(&self, kernel: Kernel, leaves: Tree) -> Tree {
        let (height, width) = (kernel.height, kernel.width);
        let mut tree = self
            .lanes
            .into_iter()
            .fold(leaves, |body, plane| Tree::nest(plane, 1, Role::Lanes, body));
        tree = self.jam.into_iter().fold(tree, |body, plane| Tree::nest(plane, 1, Role::Jam, body));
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
            .fold(tree, |body, plane| Tree::nest(plane, width, Role::Outer, body));
        self.jam.into_iter().fold(tree, |body, plane| Tree::nest(plane, height, Role::Outer, body))
    }
}

fn plain(planes: &[Hyperplane]) -> Vec<(Hyperplane, i128)> {
    planes.iter().map(|plane| (plane.clone(), 1)).collect()
}

fn without(planes: &[Hyperplane], gone: &[Option<&Hyperplane>]) -> Vec<Hyperplane> {
    planes.iter().filter(|plane| !gone.contains(&Some(plane))).cloned().collect()
}

impl Search<'_> {
    /// `planes` are sorted from the heaviest to the lightest.
    pub(super) fn innermost_band(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        planes: &[Hyperplane],
        best: &mut Best,
    ) -> Result<()> {
        if let [only] = planes {
            let level = [(only.clone(), 1)];
            let leaves = self.plan(group, &prefix.then(&level), &[], Fusion::None)?;
            return best.offer(self.costs, self.wrap(prefix, &level, leaves)?);
        }
        let mut bodies = Vec::new();
        for inner in planes.iter().rev().take(4) {
            let outer = without(planes, &[Some(inner)]);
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
            .map(|&statement| self.costs.profiles[statement].instances.typical())
            .fold(0.0, f64::max);
        let leaves = self.plan(group, &prefix.then(&plain(planes)), &[], Fusion::None)?;
        let mut main = leaves.statements();
        main.retain(|&statement| {
            self.costs.profiles[statement].instances.typical() >= MAIN_SHARE * busiest
        });
        if leaves.has_loops()
            || group.len() > MOST_STATEMENTS_IN_TILE
            || busiest < LEAST_TILED_INSTANCES
            || !self.costs.target.has_room_for_tiles()
        {
            return Ok(());
        }
        let candidates = &planes[planes.len().saturating_sub(4)..];
        let choices = || candidates.iter().rev().map(Some).chain([None]);
        let mut ranked = Vec::new();
        for (run, lanes) in
            candidates.iter().flat_map(|run| choices().map(move |lanes| (run, lanes)))
        {
            for jam in choices().filter(|&jam| jam != Some(run) && jam != lanes) {
                let assignment = Assignment { run, jam, lanes };
                ranked.extend(
                    self.register_tile(&main, prefix, planes, assignment)?
                        .map(|(cycles, kernel)| (cycles, assignment, kernel)),
                );
            }
        }
        // Of two summed loops, the one that the source has further in tends to be the longer.
        let outerness = |own: &Assignment| {
            (0..DEPTH).rev().position(|dim| own.run[&main[0]].has(&Atom::Iter(dim)))
        };
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(outerness(&a.1).cmp(&outerness(&b.1))));
        for (_, assignment, kernel) in ranked.into_iter().take(4) {
            self.offer_kernel(prefix, planes, assignment, kernel, &leaves, best)?;
        }
        Ok(())
    }

    /// Offers cache tiles around `body`, which holds the loops over `inner`; the last is innermost.
    fn offer_tiled(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        outer: &[Hyperplane],
        inner: &[&Hyperplane],
        body: &Tree,
        best: &mut Best,
    ) -> Result<()> {
        let (batch, tiled) =
            outer.split_at((outer.len() + inner.len()).saturating_sub(4).min(outer.len()));
        let (last, middle) = inner.split_last().expect("a band has planes");
        for (short, long) in TILE_SHAPES {
            let sizes = tiled
                .iter()
                .map(|plane| (plane.clone(), short))
                .chain(middle.iter().map(|&plane| (plane.clone(), short.max(24) / 24 * 24)));
            let tiles =
                self.tiles(group, prefix, sizes.chain((long > 0).then(|| ((*last).clone(), long))));
            best.offer(
                self.costs,
                Prefix([plain(batch), tiles, plain(tiled)].concat()).around(body.clone()),
            )?;
        }
        Ok(())
    }

    /// Where each jammed row of reals would wait for the one before, the plane along which they run
    /// one step apart instead. A sum of a band's planes is as legal as they are.
    fn front(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        assignment: Assignment,
        kernel: &Kernel,
    ) -> Result<Option<Hyperplane>> {
        let (Some(jam), None, &[only]) = (assignment.jam, assignment.lanes, group) else {
            return Ok(None);
        };
        let (model, run) = (self.costs.model, assignment.run);
        let is_real = |effect: &Effect| matches!(model.nodes[effect.cell].ty, Type::Float { .. });
        let moves = |own: &Reference| !own.writes || own.subscripts.len() > 1;
        let waits = model.statements[only].effects.iter().any(is_real)
            && self.costs.profiles[only].references.values().all(moves)
            && self.graph.carry(&kernel.main, &[fixed, std::slice::from_ref(run)].concat(), jam)?
                == Carry::Chain;
        Ok(waits.then(|| Rc::new([(only, run[&only].clone() + &jam[&only])].into())))
    }

    fn offer_kernel(
        &mut self,
        prefix: &Prefix,
        planes: &[Hyperplane],
        assignment: Assignment,
        kernel: Kernel,
        leaves: &Tree,
        best: &mut Best,
    ) -> Result<()> {
        let outer = without(planes, &[Some(assignment.run), assignment.jam, assignment.lanes]);
        let group = &leaves.statements();
        let front =
            self.front(group, &[prefix.fixed(), outer.clone()].concat(), assignment, &kernel)?;
        let run = front.as_ref().unwrap_or(assignment.run);
        let body = Assignment { run, ..assignment }.tree(kernel.clone(), leaves.clone());
        let Some(lanes) = assignment.lanes.filter(|_| !assignment.walks_lanes()) else {
            best.offer(self.costs, Prefix(plain(&outer)).around(body.clone()))?;
            let inner: Vec<_> = assignment.jam.into_iter().chain([assignment.run]).collect();
            return self.offer_tiled(group, prefix, &outer, &inner, &body, best);
        };
        // The panels of the wide operand stay cached while the planes go by.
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
        planes: &[Hyperplane],
        assignment: Assignment,
    ) -> Result<Option<(f64, Kernel)>> {
        let (model, target, costs) = (self.costs.model, self.costs.target, self.costs);
        let fixed = prefix.fixed();
        // Lanes cannot branch, and the branches of jammed planes would defeat the predictor.
        let is_gated = matches!(main, [only] if costs.profiles[*only].is_gated && !costs.profiles[*only].branch_free)
            && assignment.lanes.is_some()
            && assignment.jam.is_some()
            && !assignment.walks_lanes();
        if !is_gated && main.iter().any(|&each| !costs.profiles[each].branch_free) {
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
            height: 2,
            width: 2,
            lanes,
            checks_lanes: false,
            is_gated,
            packs: Vec::new(),
            panel: (0, 0),
        };
        if assignment.lanes.is_some() && lanes < 2 {
            return Ok(None);
        }

        let outer = prefix.then(&plain(&without(
            planes,
            &[Some(assignment.run), assignment.jam, assignment.lanes],
        )));
        let trial =
            outer.around(assignment.tree(
                kernel.clone(),
                Tree::sequence(main.iter().copied().map(Tree::Leaf).collect()),
            ));
        let (mut statements, mut first_cuts) = (Vec::new(), None);
        for placed in costs.place(&trial) {
            let axes = placed.axes(
                placed
                    .path
                    .iter()
                    .position(|level| matches!(level.role, Role::Run(_)))
                    .expect("just built"),
            );

            // In the order of the loops: of planes that depend on each other, the first ones count.
            let own = [Some(assignment.run), assignment.jam, assignment.lanes];
            let all = [outer.fixed(), own.into_iter().flatten().cloned().collect()].concat();
            let exact = crate::plan::directions(
                &all.iter()
                    .map(|plane| {
                        crate::plan::linear(&plane[&placed.statement], axes.run.step.len())
                    })
                    .collect::<Vec<_>>(),
                axes.run.step.len(),
            );
            // Where a strip around the tile cuts the rows of one statement and the lanes of
            // another, hardly any tile is full.
            let strips = prefix.0.iter().filter(|(_, tile)| *tile > 1);
            let cuts: Vec<_> = strips
                .map(|(strip, _)| {
                    let cuts = |plane: &Hyperplane| {
                        let factors = |of: &Hyperplane| {
                            crate::plan::linear(&of[&placed.statement], axes.run.step.len())
                        };
                        factors(plane) == factors(strip)
                    };
                    [assignment.jam.is_some_and(cuts), assignment.lanes.is_some_and(cuts)]
                })
                .collect();
            if exact.is_none()
                || *first_cuts.get_or_insert_with(|| cuts.clone()) != cuts
                || !axes.run.moves()
                || axes.jam.moves() != assignment.jam.is_some()
                || axes.lanes.moves() != assignment.lanes.is_some()
            {
                return Ok(None);
            }
            let varies = Variation::new(model, &costs.profiles[placed.statement], &axes);
            if is_gated
                && costs.profiles[placed.statement]
                    .test
                    .is_some_and(|test| varies.lanes.contains(&test))
            {
                return Ok(None);
            }
            statements.push((placed.statement, axes, varies));
        }
        let references = |test: &dyn Fn(&Reference, &Axes) -> bool| {
            statements.iter().any(|(statement, axes, _)| {
                costs.profiles[*statement]
                    .references
                    .values()
                    .any(|reference| test(reference, axes))
            })
        };
        let accumulates = references(&|reference, axes| {
            reference.writes && reference.stride(&axes.run.step) == Stride::None
        });
        let shares = assignment.jam.is_some()
            && references(&|reference, axes| {
                reference.stride(&axes.jam.step) == Stride::None
                    && reference.stride(&axes.run.step) != Stride::None
            });
        let others = |plane: &Hyperplane| [&fixed[..], &without(planes, &[Some(plane)])].concat();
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
        if let Some(plane) = assignment.lanes
            && self.graph.carry(main, &others(plane), plane)? != Carry::Nothing
        {
            let collides = references(&|reference, axes| {
                reference.writes && reference.stride(&axes.lanes.step) == Stride::None
            });
            kernel.checks_lanes =
                !collides && self.graph.carries_at_points(main, &others(plane), plane)?;
            if !kernel.checks_lanes {
                return Ok(None);
            }
        }
        if assignment.jam.is_some()
            && assignment.lanes.is_some()
            && !assignment.walks_lanes()
            && costs.room > target.caches[2] as f64 / 2.0
        {
            for (statement, axes, varies) in &statements {
                kernel.packs.extend(self.packs(*statement, &fixed, axes, varies, is_gated)?);
            }
        }

        let mut best: Option<(f64, Kernel)> = None;
        for height in
            JAM_FACTORS.into_iter().filter(|&height| (height > 1) == assignment.jam.is_some())
        {
            for vectors in VECTORS_PER_ROW
                .into_iter()
                .filter(|&vectors| vectors == 1 || assignment.lanes.is_some())
            {
                let shaped = Kernel { height, width: vectors * lanes, ..kernel.clone() };
                let cycles = |(statement, axes, varies): &(usize, Axes, Variation)| {
                    costs
                        .tiled(*statement, &shaped, axes, varies)
                        .map_or(f64::INFINITY, Real::typical)
                };
                let cycles: f64 = statements.iter().map(cycles).sum();
                if cycles < best.as_ref().map_or(f64::INFINITY, |(known, _)| known * SMALLER_BONUS)
                {
                    best = Some((cycles, shaped));
                }
            }
        }
        Ok(best.map(|(cycles, kernel)| {
            (cycles, Kernel { panel: self.panel(&kernel, bytes.unwrap_or(8)), ..kernel })
        }))
    }
}
