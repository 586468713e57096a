//! The search for a schedule, from the outside in.
//!
//! At each level the statements are distributed as far as their dependences allow, and fused again
//! where that is cheaper. isl gives each group a permutable band. Any order and any tiling of a
//! band's planes is legal, so the cost model alone picks among them.

use super::graph::Graph;
use crate::cost::Estimator;
use crate::int::Poly;
use crate::isl::spend;
use crate::model::CellId;
use crate::plan::{Carry, Hyperplane, Role, Tree};
use crate::refusal::Result;
use std::collections::HashMap;
use std::rc::Rc;

/// A tile size that stands for no loop at this level: the plane is left to the levels below.
pub const LATER: i128 = i128::MAX;
/// A strip that holds whole register tiles of any shape.
pub const WIDE_STRIP: i128 = 384;
/// A more intricate schedule must be this much cheaper than a plainer one.
const PLAINER_BONUS: f64 = 0.97;
/// The same for the first with tiles, which cut the rows that the prefetchers follow.
const UNTILED_BONUS: f64 = 0.92;
/// A statement with fewer instances than this share of the busiest one hardly counts.
const NOTABLE_SHARE: f64 = 0.01;
/// One evaluation of the cost model, per statement, in isl operations.
const EVALUATION: usize = 40;

/// The loops chosen so far, outermost first, each with its tile size.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Prefix(pub Vec<(Hyperplane, i128)>);

impl Prefix {
    /// The planes that have one value.
    pub fn fixed(&self) -> Vec<Hyperplane> {
        self.0.iter().filter(|(_, tile)| *tile == 1).map(|(plane, _)| plane.clone()).collect()
    }

    pub fn then(&self, loops: &[(Hyperplane, i128)]) -> Self {
        Self([&self.0[..], loops].concat())
    }

    pub fn around(&self, body: Tree) -> Tree {
        self.0
            .iter()
            .rev()
            .fold(body, |body, (plane, tile)| Tree::nest(plane, *tile, Role::Outer, body))
    }
}

/// Which components a level may try to fuse.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fusion {
    /// Those that share any large array.
    Shared,
    /// Those that share an array which fusion would contract.
    Contracting,
    None,
}

pub struct Search<'a> {
    pub costs: &'a Estimator<'a>,
    pub graph: &'a mut Graph,
    /// Without it, the search stops at distribution and interchange.
    thorough: bool,

    pub stable: HashMap<(usize, CellId, Vec<Hyperplane>), bool>,
    plans: HashMap<(Vec<usize>, Prefix, Vec<Hyperplane>, Fusion), Tree>,
}

/// The cheapest tree so far.
pub struct Best<'p> {
    prefix: &'p Prefix,
    pub found: Option<(f64, Tree)>,
}

impl<'p> Best<'p> {
    pub fn new(prefix: &'p Prefix) -> Self {
        Self { prefix, found: None }
    }

    /// Candidates come from the plainest to the most intricate.
    pub fn offer(&mut self, costs: &Estimator, tree: Tree) -> Result<()> {
        spend(EVALUATION * tree.statements().len())?;
        let whole = self.prefix.around(tree.clone());
        let cycles = costs.cycles(&whole, false).typical();
        log::trace!("{cycles:.3e} {}", crate::plan::outline(costs.model, &whole));
        let has_tiles = |tree: &Tree| {
            tree.paths().iter().flat_map(|(_, path)| path).any(|level| level.tile > 1)
        };
        let bonus = |known: &Tree| {
            if has_tiles(&tree) && !has_tiles(known) { UNTILED_BONUS } else { PLAINER_BONUS }
        };
        if self.found.as_ref().is_none_or(|(least, known)| cycles < least * bonus(known)) {
            self.found = Some((cycles, tree));
        }
        Ok(())
    }

    pub fn tree(self) -> Tree {
        self.found.expect("the first candidate is always taken").1
    }
}

impl<'a> Search<'a> {
    pub fn new(costs: &'a Estimator<'a>, graph: &'a mut Graph, thorough: bool) -> Self {
        Self { costs, graph, thorough, stable: HashMap::new(), plans: HashMap::new() }
    }

    /// The best schedule for `group` inside `prefix`. `known` are planes that are permutable for it.
    pub fn plan(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        known: &[Hyperplane],
        fusion: Fusion,
    ) -> Result<Tree> {
        // The order of the outer loops hardly bears on the best order of the inner ones.
        let mut unordered = prefix.clone();
        unordered.0.sort();
        let key = (group.to_vec(), unordered, known.to_vec(), fusion);
        if let Some(tree) = self.plans.get(&key) {
            return Ok(tree.clone());
        }
        let components = self.graph.components(group, &prefix.fixed())?;
        let mut parts = Vec::new();
        for cluster in self.clusters(&components, fusion) {
            parts.push(match cluster {
                [only] => self.component(only, prefix, known)?,
                _ => self.cluster(cluster, prefix, known, fusion)?,
            });
        }
        self.plans.insert(key, Tree::sequence(parts.clone()));
        Ok(Tree::sequence(parts))
    }

    /// Tiles cost compile time and code, which statements that hardly run do not repay.
    pub fn deserves_tiles(&self, group: &[usize]) -> bool {
        let busiest = self
            .costs
            .profiles
            .iter()
            .map(|profile| profile.instances.typical())
            .fold(0.0, f64::max);
        self.thorough
            && group
                .iter()
                .any(|&own| self.costs.profiles[own].instances.typical() >= NOTABLE_SHARE * busiest)
    }

    pub fn is_complete(&self, group: &[usize], planes: &[Hyperplane]) -> bool {
        group.iter().all(|&statement| {
            self.graph.rank(statement, planes) == self.costs.model.statements[statement].depth()
        })
    }

    /// The useful ones of `planes`, if they leave no two instances of a statement at one time.
    pub fn completing(
        &self,
        group: &[usize],
        fixed: &[Hyperplane],
        planes: &[Hyperplane],
    ) -> Option<Vec<Hyperplane>> {
        let planes = self.graph.useful(group, fixed, planes);
        (!planes.is_empty() && self.is_complete(group, &[fixed, &planes].concat()))
            .then_some(planes)
    }

    pub fn by_weight(
        &self,
        group: &[usize],
        fixed: &[Hyperplane],
        planes: &[Hyperplane],
    ) -> Vec<Hyperplane> {
        let all: Vec<_> = fixed.iter().chain(planes).map(|plane| &**plane).collect();
        let mut weighed: Vec<_> = planes
            .iter()
            .enumerate()
            .map(|(k, plane)| (self.costs.weight(group, &all, fixed.len() + k), plane.clone()))
            .collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        weighed.into_iter().map(|(_, plane)| plane).collect()
    }

    fn component(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        known: &[Hyperplane],
    ) -> Result<Tree> {
        let fixed = prefix.fixed();
        let band = match self.completing(group, &fixed, known) {
            _ if self.is_complete(group, &fixed) => None,
            None => self.graph.band(group, &fixed, None)?,
            planes => planes,
        };
        let Some(band) = band else { return self.as_written(group, prefix, 0) };
        let (planes, mut best) = (self.by_weight(group, &fixed, &band), Best::new(prefix));
        let complete = self.is_complete(group, &[&fixed[..], &planes].concat());
        if planes.len() > 1 && (group.len() > 1 || !complete) {
            // Only the first plane, which is how a band skewed for tiling is also tried unskewed.
            let first = [(band[0].clone(), 1)];
            let body = self.plan(group, &prefix.then(&first), &[], Fusion::Shared)?;
            best.offer(self.costs, self.wrap(prefix, &first, body)?)?;
        }
        if complete {
            self.innermost_band(group, prefix, &planes, &mut best)?;
            return Ok(best.tree());
        }
        let plain = vec![1; planes.len()];
        let mut choices = vec![plain.clone()];
        for later in (0..planes.len()).rev().take(3).filter(|_| planes.len() > 1) {
            for size in [LATER, WIDE_STRIP, WIDE_STRIP / 8] {
                choices.push(plain.clone());
                choices.last_mut().expect("just added")[later] = size;
            }
        }
        if planes.len() > 2 {
            choices.push([&plain[2..], &[WIDE_STRIP, WIDE_STRIP]].concat());
        }
        if group.len() == 1 && planes.len() > 2 && self.deserves_tiles(group) {
            choices.extend(self.sparing_a_tile(group, &fixed, &planes)?);
        }
        self.strips(group, prefix, &planes, &choices, &mut best)?;
        Ok(best.tree())
    }

    /// The choice that leaves two parallel planes for the rows and the lanes of a register tile,
    /// which can then run along the last of several summed loops, as in a convolution.
    fn sparing_a_tile(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        planes: &[Hyperplane],
    ) -> Result<Option<Vec<i128>>> {
        let (mut sizes, mut spared) = (vec![1; planes.len()], 0);
        for (position, plane) in planes.iter().enumerate().rev() {
            if spared < 2 && self.graph.carry(group, fixed, plane)? == Carry::Nothing {
                (sizes[position], spared) = (LATER, spared + 1);
            }
        }
        Ok((spared == 2).then_some(sizes))
    }

    /// Offers, for each choice of tile sizes, those loops around the best schedule for the rest.
    pub fn strips(
        &mut self,
        group: &[usize],
        prefix: &Prefix,
        planes: &[Hyperplane],
        choices: &[Vec<i128>],
        best: &mut Best,
    ) -> Result<()> {
        let complete = self.is_complete(group, &[&prefix.fixed()[..], planes].concat());
        for sizes in choices {
            let sized = planes
                .iter()
                .cloned()
                .zip(sizes.iter().copied())
                .filter(|(_, size)| *size != LATER);
            let mut loops = self.tiles(group, prefix, sized);
            if loops.is_empty() || (!self.thorough && loops.iter().any(|(_, size)| *size > 1)) {
                continue;
            }
            // Without a plain loop nothing has changed for the level below, so it has to distribute.
            let fusion = if loops.iter().any(|(_, size)| *size == 1) {
                Fusion::Shared
            } else {
                Fusion::None
            };
            let body = self.plan(
                group,
                &prefix.then(&loops),
                if complete { planes } else { &[] },
                fusion,
            )?;
            best.offer(self.costs, self.wrap(prefix, &loops, body.clone())?)?;
            if !loops.is_sorted_by_key(|(_, size)| *size == 1) {
                loops.sort_by_key(|(_, size)| *size == 1);
                best.offer(self.costs, self.wrap(prefix, &loops, body)?)?;
            }
        }
        Ok(())
    }

    /// The loops without the tiles that would hold a whole plane.
    pub fn tiles(
        &self,
        group: &[usize],
        prefix: &Prefix,
        loops: impl Iterator<Item = (Hyperplane, i128)>,
    ) -> Vec<(Hyperplane, i128)> {
        let needed = |(plane, size): &(Hyperplane, i128)| {
            let same = |other: &Hyperplane| {
                group.iter().all(|statement| other[statement] == plane[statement])
            };
            let short = |&statement: &usize| {
                let profile = &self.costs.profiles[statement];
                let factors = crate::plan::linear(&plane[&statement], profile.extents.len());
                let mut moving = (0..factors.len()).filter(|&dim| factors[dim] != 0);
                moving.clone().all(|dim| profile.constant[dim])
                    && moving.by_ref().map(|dim| profile.extents[dim].typical()).sum::<f64>()
                        <= *size as f64
            };
            *size == 1
                || !(prefix.0.iter().any(|(other, outer)| outer <= size && same(other))
                    || group.iter().all(short))
        };
        loops.filter(needed).collect()
    }

    /// `body` inside `loops`, of which the last learns what it carries if it is innermost.
    pub fn wrap(
        &mut self,
        prefix: &Prefix,
        loops: &[(Hyperplane, i128)],
        body: Tree,
    ) -> Result<Tree> {
        Ok(match loops.split_last() {
            Some(((plane, 1), outer)) if !body.has_loops() => {
                let carry =
                    self.graph.carry(&body.statements(), &prefix.then(outer).fixed(), plane)?;
                Prefix(outer.to_vec()).around(Tree::nest(plane, 1, Role::Inner(carry), body))
            }
            _ => Prefix(loops.to_vec()).around(body),
        })
    }

    /// The statements in their original order, which is always legal, from the loop at `depth` in.
    pub fn as_written(&mut self, group: &[usize], prefix: &Prefix, depth: usize) -> Result<Tree> {
        let statements = &self.costs.model.statements;
        let mut parts = Vec::new();
        for part in group.chunk_by(|&a, &b| statements[a].common_depth(&statements[b]) > depth) {
            if statements[part[0]].depth() == depth
                || (part.len() == 1 && self.is_complete(part, &prefix.fixed()))
            {
                parts.push(Tree::Leaf(part[0]));
                continue;
            }
            let level = [(
                Rc::new(part.iter().map(|&statement| (statement, Poly::iter(depth))).collect()),
                1,
            )];
            let body = self.as_written(part, &prefix.then(&level), depth + 1)?;
            parts.push(self.wrap(prefix, &level, body)?);
        }
        Ok(Tree::sequence(parts))
    }
}
