//! The control flow of a region, without the edges that the guard rules out.

use super::avoided::avoided_blocks;
use super::region::{directive, obstacle};
use super::sizes::expected_successor;
use super::{BlockId, Branch, Function, Host, Kind, LoopId, Region, Value, ValueId};
use crate::limits;
use crate::refusal::{Cause, Refusal, Result, at_most};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

typed_index!(SiteId => Site);

/// A block of the region, or the virtual block in front of it or behind it.
#[derive(Debug)]
pub struct Site {
    pub block: Option<BlockId>,
    /// The region's loops around the site, outermost first.
    pub loops: Vec<LoopId>,
    /// One entry per successor of the block; `None` where the edge is never taken.
    pub targets: Vec<Option<SiteId>>,
    pub predecessors: Vec<SiteId>,
    pub dominator: SiteId,
    /// The first site that runs exactly when this one does.
    pub leader: SiteId,
}

/// A point of execution: in front of an instruction, or on the edge to `toward`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub site: SiteId,
    pub toward: Option<SiteId>,
    pub step: usize,
}

/// When a statement evaluates something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moment {
    pub place: Place,
    /// It is finding out whether it runs, so control need not have come to `place`.
    pub undecided: bool,
}

impl From<Place> for Moment {
    fn from(place: Place) -> Self {
        Self { place, undecided: false }
    }
}

/// By innermost loop and site: what can follow without repeating that loop or one around it.
type Followers = HashMap<(Option<LoopId>, SiteId), BTreeSet<SiteId>>;

/// Sites are in execution order, and each loop's sites are contiguous.
pub struct Graph<'a> {
    pub function: &'a Function,
    pub region: &'a Region,
    pub sites: Vec<Site>,
    site_of: HashMap<BlockId, SiteId>,
    followers: RefCell<Followers>,
}

impl Site {
    pub fn successors(&self) -> BTreeSet<SiteId> {
        self.targets.iter().flatten().copied().collect()
    }
}

impl<'a> Graph<'a> {
    pub const ENTRY: SiteId = SiteId(0);

    pub fn new(function: &'a Function, host: &dyn Host, region: &'a Region) -> Result<Self> {
        region.check_entry(function)?;
        let edges = live_edges(function, host, region)?;
        let parent = function.loops[region.nests[0]].parent;
        let loops_of = |block: BlockId| {
            let around = function.around(function.blocks[block].innermost);
            let mut loops: Vec<_> = around.take_while(|&own| Some(own) != parent).collect();
            loops.reverse();
            loops
        };
        let mut blocks: Vec<BlockId> = edges.keys().copied().collect();
        blocks.sort_by_cached_key(|&block| {
            loops_of(block)
                .iter()
                .map(|&own| function.loops[own].header)
                .chain([block])
                .collect::<Vec<_>>()
        });
        let site_of: HashMap<_, _> = blocks.iter().copied().zip((1..).map(SiteId)).collect();
        let exit = SiteId::new(blocks.len() + 1);
        let site = |block, loops, targets| Site {
            block,
            loops,
            targets,
            predecessors: Vec::new(),
            dominator: Self::ENTRY,
            leader: Self::ENTRY,
        };
        let mut sites = vec![site(None, Vec::new(), vec![Some(SiteId(1))])];
        for &block in &blocks {
            let target = |to: BlockId| match to == region.target && region.exiting.contains(&block)
            {
                true => exit,
                false => site_of[&to],
            };
            sites.push(site(
                Some(block),
                loops_of(block),
                edges[&block].iter().map(|to| to.map(target)).collect(),
            ));
        }
        sites.push(site(None, Vec::new(), Vec::new()));
        let mut graph = Self { function, region, sites, site_of, followers: RefCell::default() };
        graph.connect()?;
        let mut values = graph.ids().flat_map(|site| graph.values(site));
        let is_unusual =
            |value: &Value| matches!(value.kind, Kind::Phi(_)) && value.ty.bytes() == 0;
        if let Some(&phi) = values.find(|&&value| is_unusual(&function.values[value])) {
            return Err(Cause::UnusualType.at(phi));
        }
        Ok(graph)
    }

    fn connect(&mut self) -> Result<()> {
        for from in self.ids() {
            at_most(limits::DEPTH, self.sites[from].loops.len(), "nested loops")?;
            for to in self.sites[from].successors() {
                if to <= from && self.repeated_by(from, to).is_none() {
                    let refusal = Refusal::from(Cause::Irreducible);
                    return Err(self.sites[from]
                        .block
                        .map_or(refusal.clone(), |b| refusal.at(self.function.terminator(b))));
                }
                self.sites[to].predecessors.push(from);
            }
        }
        for site in self.ids().skip(1) {
            let earlier = self.sites[site].predecessors.iter().copied().filter(|&from| from < site);
            let dominator = earlier.reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (self.sites[a.max(b)].dominator, a.min(b));
                }
                a
            });
            self.sites[site].dominator = dominator.ok_or_else(|| Refusal::from(Cause::Endless))?;
            self.sites[site].leader = self.leader_of(site);
        }
        Ok(())
    }

    fn leader_of(&self, site: SiteId) -> SiteId {
        let loops = &self.sites[site].loops;
        let mut above = self.sites[site].dominator;
        while self.sites[above].loops.len() > loops.len()
            || !loops.starts_with(&self.sites[above].loops)
        {
            above = self.sites[above].dominator;
        }
        if self.sites[above].loops != *loops {
            return site;
        }
        let mut reached = BTreeSet::from([above]);
        for from in self.ids().filter(|from| (above..site).contains(from)) {
            if reached.contains(&from) {
                reached.extend(self.sites[from].successors());
            }
        }
        let repeats = |&from: &SiteId| {
            from < site && self.sites[from].successors().iter().any(|&to| to <= above)
        };
        match reached.last() == Some(&site) && !reached.iter().any(repeats) {
            true => self.sites[above].leader,
            false => site,
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = SiteId> + use<> {
        (0..self.sites.len()).map(SiteId::new)
    }

    pub fn exit(&self) -> SiteId {
        SiteId::new(self.sites.len() - 1)
    }

    /// The loop that `site` is the header of.
    pub fn headed_by(&self, site: SiteId) -> Option<LoopId> {
        let own = *self.sites[site].loops.last()?;
        (Some(self.function.loops[own].header) == self.sites[site].block).then_some(own)
    }

    pub fn header(&self, of: LoopId) -> Option<SiteId> {
        self.site_of.get(&self.function.loops[of].header).copied()
    }

    /// The loop that the edge is a back edge of.
    pub fn repeated_by(&self, from: SiteId, to: SiteId) -> Option<LoopId> {
        self.headed_by(to).filter(|own| self.sites[from].loops.contains(own))
    }

    pub fn depth(&self, site: SiteId) -> usize {
        self.sites[site].loops.len()
    }

    /// The number of loops around both sites.
    pub fn common_depth(&self, a: SiteId, b: SiteId) -> usize {
        self.sites[a].loops.iter().zip(&self.sites[b].loops).take_while(|(a, b)| a == b).count()
    }

    /// The innermost loop around `site`, in the region or outside it.
    pub fn scope(&self, site: SiteId) -> Option<LoopId> {
        self.sites[site].loops.last().copied().or(self.function.loops[self.region.nests[0]].parent)
    }

    /// The instructions at `site`. Behind a region with several exits, the PHIs that join them.
    pub fn values(&self, site: SiteId) -> &'a [ValueId] {
        let function = self.function;
        if site == self.exit() && self.region.exiting.len() > 1 {
            let all = &function.blocks[self.region.target].values;
            return &all[..all
                .partition_point(|&value| matches!(function.values[value].kind, Kind::Phi(_)))];
        }
        self.sites[site].block.map_or(&[], |block| &function.blocks[block].values)
    }

    /// Where the value is defined, if that is in the region. All PHIs of a block share a place.
    pub fn place(&self, value: ValueId) -> Option<Place> {
        let (block, position) = self.function.values[value].home?;
        let joins_exits =
            || block == self.region.target && position < self.values(self.exit()).len();
        let site =
            self.site_of.get(&block).copied().or_else(|| joins_exits().then(|| self.exit()))?;
        let is_phi = matches!(self.function.values[value].kind, Kind::Phi(_));
        Some(Place { site, toward: None, step: if is_phi { 0 } else { 2 * position + 2 } })
    }

    /// The operand of a PHI for each edge into its site.
    pub fn incoming(&self, phi: ValueId) -> Vec<(SiteId, ValueId)> {
        let value = &self.function.values[phi];
        let (Kind::Phi(blocks), Some(place)) = (&value.kind, self.place(phi)) else {
            return Vec::new();
        };
        let operand = |&from: &SiteId| {
            let matches = |block: &BlockId| match self.sites[from].block {
                Some(own) => own == *block,
                None => !self.function.contains(self.region.nests[0], *block),
            };
            Some((from, value.operands[blocks.iter().position(matches)?]))
        };
        self.sites[place.site].predecessors.iter().filter_map(operand).collect()
    }

    /// Whether the edge leaves the innermost loop of `origin`, at once or after blocks that have no
    /// choice. A front end sends `break` and `return` through clean-ups that switch on a constant.
    pub fn leads_out(&self, origin: SiteId, first: SiteId) -> bool {
        let (mut from, mut to, mut constants) = (origin, first, HashMap::new());
        while self.common_depth(origin, to) == self.depth(origin) {
            let Some(block) = self.sites[to].block.filter(|_| to > from) else { return false };
            for &phi in self.values(to) {
                let arrives = self.incoming(phi).into_iter().find(|(edge, _)| *edge == from);
                let constant =
                    arrives.and_then(|(_, value)| match self.function.values[value].kind {
                        Kind::Constant(constant) => Some(constant),
                        _ => constants.get(&value).copied(),
                    });
                constants.extend(constant.map(|constant| (phi, constant)));
            }
            let way = match &self.function.blocks[block].branch {
                Branch::Always => 0,
                Branch::Switch(value, cases) if constants.contains_key(value) => {
                    cases.iter().position(|&case| case == constants[value]).map_or(0, |k| k + 1)
                }
                _ => return false,
            };
            let Some(&Some(next)) = self.sites[to].targets.get(way) else { return true };
            (from, to) = (to, next);
        }
        true
    }

    pub fn dominates(&self, above: SiteId, mut site: SiteId) -> bool {
        while site > above {
            site = self.sites[site].dominator;
        }
        site == above
    }

    /// Whether `middle` can execute after the latest execution of `start` and before `end`.
    pub fn is_between(&self, start: Place, middle: Place, end: Moment) -> bool {
        // The question whether `end` runs also comes up after the other arm of a branch has run.
        let before_end =
            (end.undecided && middle < end.place) || self.precedes(start.site, middle, end.place);
        before_end && self.precedes(start.site, start, middle)
    }

    /// Whether `b` can follow `a` within one iteration of the loops around `anchor`.
    fn precedes(&self, anchor: SiteId, a: Place, b: Place) -> bool {
        let fixed = &self.sites[anchor].loops;
        let next = |from: SiteId| {
            let open = move |&to: &SiteId| {
                !self.repeated_by(from, to).is_some_and(|own| fixed.contains(&own))
            };
            self.sites[from].successors().into_iter().filter(open)
        };
        if a.site == b.site && a < b && (a.toward.is_none() || a.toward == b.toward) {
            return true;
        }
        let mut followers = self.followers.borrow_mut();
        next(a.site).filter(|&to| a.toward.is_none_or(|only| only == to)).any(|first| {
            let reached = followers.entry((fixed.last().copied(), first)).or_insert_with(|| {
                let (mut reached, mut pending) = (BTreeSet::from([first]), vec![first]);
                while let Some(from) = pending.pop() {
                    pending.extend(next(from).filter(|&to| reached.insert(to)));
                }
                reached
            });
            reached.contains(&b.site)
        })
    }

    /// The blocks that can run after the region before it is entered again.
    pub fn blocks_after(&self) -> HashSet<BlockId> {
        let entry = self.region.entry(self.function);
        let (mut reached, mut pending) = (HashSet::new(), vec![self.region.target]);
        while let Some(block) = pending.pop() {
            if block != entry && reached.insert(block) {
                pending.extend(&self.function.blocks[block].successors);
            }
        }
        reached
    }
}

/// For each block that can be reached, its successors, with `None` for those never taken.
fn live_edges(
    function: &Function,
    host: &dyn Host,
    region: &Region,
) -> Result<BTreeMap<BlockId, Vec<Option<BlockId>>>> {
    let parent = function.loops[region.nests[0]].parent;
    let avoided = avoided_blocks(function, host, region);
    let (mut edges, mut pending) = (BTreeMap::new(), BTreeSet::from([region.entry(function)]));
    while let Some(block) = pending.pop_first() {
        let here = &function.blocks[block];
        let own = here.innermost.filter(|&own| Some(own) != parent);
        let mut obstacles = own.and_then(|own| directive(function, own)).into_iter();
        if let Some(refusal) =
            obstacles.next().or_else(|| here.values.iter().find_map(|&v| obstacle(function, v)))
        {
            return Err(refusal);
        }
        if matches!(here.branch, Branch::Computed | Branch::Other) {
            return Err(Cause::ComputedJump.at(function.terminator(block)));
        }
        let leaves = |to: BlockId| to == region.target && region.exiting.contains(&block);
        let stays = here
            .successors
            .iter()
            .all(|to| !avoided.contains(to) && own.is_some_and(|own| function.contains(own, *to)));
        let expected = if stays { expected_successor(function, host, block, parent) } else { None };
        let live = |&to: &BlockId| {
            let is_inside = region.blocks.contains(&to) && !avoided.contains(&to);
            ((leaves(to) || is_inside) && expected.is_none_or(|only| only == to)).then_some(to)
        };
        let targets: Vec<_> = here.successors.iter().map(live).collect();
        pending.extend(
            targets
                .iter()
                .flatten()
                .filter(|&&to| !leaves(to) && to != block && !edges.contains_key(&to)),
        );
        edges.insert(block, targets);
        at_most(limits::BLOCKS, edges.len(), "basic blocks")?;
    }
    Ok(edges)
}
