//! Iteration domains, from one walk over the region in execution order.
//!
//! A site runs where its domain holds and its predicate is true. Affine branches shape the domain;
//! data-dependent ones go into the predicate. A loop is first walked as if it never ended, and then
//! cut off after the first iteration that leaves it.

use super::control::Predicate;
use super::integers::Integer;
use super::walker::{Demand, Walker};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Branch, ExprKind, Graph, Kind, LoopId, Op, SiteId, Type};
use crate::isl::{Dim, Map, Set};
use crate::model::Reason;
use crate::refusal::{Cause, Result, at_most};
use crate::{limits, refusal};

/// A counter that starts further from 0 than this starts at a size.
const LARGEST_SHIFT: i128 = 16;

impl Walker<'_> {
    pub fn walk_region(&mut self) -> Result<()> {
        self.control.domains.insert(Graph::ENTRY, Set::everything(0));
        self.control.predicates.insert(Graph::ENTRY, Predicate::always());
        self.locate_first_loads()?;
        for site in self.graph.ids() {
            if site != Graph::ENTRY && self.graph.sites[site].leader == site {
                self.enter(site)?;
            }
            self.locate_accesses(site)?;
            self.branch(site)?;
            if site != self.graph.exit() {
                let staying = self.graph.common_depth(site, SiteId::new(site.index() + 1));
                for &own in self.graph.sites[site].loops[staying..].iter().rev() {
                    self.finish(own)?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, site: SiteId) -> Result<()> {
        let entering: Vec<_> = self.graph.sites[site]
            .predecessors
            .iter()
            .copied()
            .filter(|&from| from < site)
            .collect();
        let mut domain = self.arrival(entering[0], site)?;
        for &from in &entering[1..] {
            domain = domain.union(&self.arrival(from, site)?).coalesce();
        }
        at_most(
            limits::PIECES,
            domain.n_basic_set()?,
            "cases in the conditions around a statement",
        )?;
        let mut predicate = self.edge_predicate(entering[0], site);
        if entering.iter().any(|&from| self.edge_predicate(from, site) != predicate) {
            predicate = self.taken_within(entering[0], site, &domain)?;
            for &from in &entering[1..] {
                predicate = Predicate::Either(
                    predicate.into(),
                    self.taken_within(from, site, &domain)?.into(),
                );
            }
        }
        if let Some(own) = self.graph.headed_by(site) {
            let (depth, start) = (self.graph.depth(site), self.choose_start(site, entering[0])?);
            let started = Cond::at_most(&start, Poly::iter(depth - 1)).to_isl(depth);
            domain = domain.add_dims(Dim::Out, 1).intersect(&started);
            self.control.starts.insert(own, start);
        }
        self.control.domains.insert(site, domain);
        self.control.predicates.insert(site, predicate);
        Ok(())
    }

    /// Any start is right. This one makes the iterator follow the source's counter up to its sign
    /// and a constant, so that subscripts stay single iterators in triangular nests.
    fn choose_start(&mut self, header: SiteId, from: SiteId) -> Result<Poly> {
        let mut starts = Vec::new();
        for &phi in self.graph.values(header) {
            let value = &self.function.values[phi];
            if !matches!((&value.kind, value.ty), (Kind::Phi(_), Type::Int(32 | 64))) {
                continue;
            }
            let evolution = self.evolution(phi, header);
            let ExprKind::Recurrence { start, step, over } = &evolution.kind else { continue };
            let (ExprKind::Constant(sign @ (1 | -1)), true) =
                (&step.kind, self.graph.header(*over) == Some(header))
            else {
                continue;
            };
            let linear = |walker: &mut Self| {
                let first = walker.integer_of(start, from)?.poly;
                let simple = |atom: &Atom| {
                    matches!(atom, Atom::Iter(_) | Atom::Param(_)) && !walker.model.is_address(atom)
                };
                let linear = first.is_affine()
                    && first.is_within(walker.graph.depth(header) - 1)
                    && !first.mentions(&|atom| !simple(atom));
                let small = first.without_constant().terms().all(|(_, factor)| factor.abs() <= 64);
                if linear && small {
                    Ok((if first.constant().abs() > LARGEST_SHIFT {
                        first
                    } else {
                        first.without_constant()
                    }) * *sign)
                } else {
                    Err(Cause::NotAffine.into())
                }
            };
            starts.extend(self.attempt(linear)?);
        }
        Ok(starts.into_iter().min_by_key(|start| start.terms().count()).unwrap_or_default())
    }

    /// For each successor of the block, where the branch takes it.
    fn ways(&mut self, branch: &Branch, site: SiteId) -> Result<Vec<Cond>> {
        match branch {
            Branch::If(test) => {
                self.condition(*test, site).map(|taken| vec![taken.clone(), !taken])
            }
            Branch::Switch(value, cases) => {
                let value = self.integer(*value, site)?;
                let case = |&case: &i128| {
                    self.equal(
                        &value,
                        &Integer { poly: case.into(), bits: value.bits, exact: true },
                        site,
                    )
                };
                let cases: Vec<_> = cases.iter().map(case).collect();
                Ok([vec![!Cond::any(cases.clone())], cases].concat())
            }
            _ => Ok(vec![true.into()]),
        }
    }

    fn branch(&mut self, site: SiteId) -> Result<()> {
        let here = &self.graph.sites[site];
        let branch =
            here.block.map_or(&Branch::Always, |block| &self.function.blocks[block].branch);
        let graph = self.graph;
        let leaves = |to: SiteId| graph.leads_out(site, to);
        let decides = here.targets.iter().any(|to| to.is_none_or(leaves));
        (self.must_be_affine, self.in_check) = (decides, here.targets.contains(&None));
        let ways = self.attempt(|walker| {
            let ways = walker.ways(branch, site)?;
            walker.scales.extend(ways.iter().flat_map(super::steps::scaling));
            if decides || ways.iter().all(Cond::is_affine) {
                Ok(ways)
            } else {
                Err(Cause::NotAffine.into())
            }
        })?;
        (self.must_be_affine, self.in_check) = (true, false);
        let ways = match ways {
            Ok(ways) => ways,
            Err(cause) if decides => {
                return Err(if cause.at.is_some() {
                    cause
                } else {
                    self.blame(Cause::EndsOnData.into(), site)
                });
            }
            Err(_) => {
                self.branch_on_data(branch, site);
                return Ok(());
            }
        };
        let toward = |target| {
            Cond::any(
                ways.iter()
                    .zip(&here.targets)
                    .filter(|(_, to)| **to == target)
                    .map(|(way, _)| way.clone()),
            )
        };
        // An exit that isl cannot describe, such as a bounds check, has to be one that is never taken.
        let mut never = vec![toward(None)];
        let (live, dead): (Vec<_>, Vec<_>) = here.successors().into_iter().partition(|&to| {
            let way = toward(Some(to));
            let checks_overflow = matches!(branch, Branch::If(test) if matches!(self.function.values[*test].kind, Kind::Pure { op: Op::Overflows { .. }, .. }));
            !leaves(to) || here.successors().len() == 1 || (way.is_affine() && !checks_overflow)
        });
        for &to in &dead {
            never.push(toward(Some(to)));
            self.control.edges.insert((site, to), Predicate::Affine(false.into()));
        }
        for &to in &live {
            let way = if live.len() == 1 { true.into() } else { toward(Some(to)) };
            if !way.is_affine() {
                return Err(self.blame(Cause::BoundNotAffine.into(), site));
            }
            self.control.edges.insert((site, to), Predicate::Affine(way));
        }
        self.demand(site, Demand::Holds(!Cond::any(never)), Reason::UsualPath);
        Ok(())
    }

    fn branch_on_data(&mut self, branch: &Branch, site: SiteId) {
        let (value, cases) = match branch {
            Branch::If(test) => (*test, &vec![0]),
            Branch::Switch(value, cases) => (*value, cases),
            _ => unreachable!("an unconditional branch is affine"),
        };
        let targets = &self.graph.sites[site].targets;
        for to in self.graph.sites[site].successors() {
            let among = targets[0] != Some(to);
            let listed = cases
                .iter()
                .zip(&targets[1..])
                .filter(|(_, target)| (**target == Some(to)) == among);
            let cases = listed.map(|(&case, _)| case).collect();
            self.control.edges.insert((site, to), Predicate::Among { value, cases, among });
        }
    }

    /// A rotated loop whose first test stands in front of the region seems to run once whatever its
    /// bound. That is a second piece of every domain inside. This gives the iterations without that
    /// piece, and where the loop would be entered for it, if only the parameters decide that.
    fn with_first_test(&self, own: LoopId, started: &Set, run: &Set) -> Result<Option<(Set, Set)>> {
        let header = self.graph.header(own).expect("a loop of the region");
        let leaves = |&to: &SiteId| !self.graph.sites[to].loops.contains(&own);
        let mut latches =
            self.graph.sites[header].predecessors.iter().filter(|&&from| from >= header);
        let is_rotated =
            latches.any(|&latch| self.graph.sites[latch].successors().iter().any(leaves));
        let is_alone = self.graph.depth(header) == 1 && self.function.height(own) == 1;
        if !is_rotated || is_alone || run.n_basic_set()? != 2 {
            return Ok(None);
        }
        let depth = run.dim(Dim::Out)?;
        let is_later = Cond::less(&self.control.starts[&own], Poly::iter(depth - 1)).to_isl(depth);
        let later = run.intersect(&is_later).coalesce();
        let tested = later.gist(&started.intersect(&is_later)).intersect(started).coalesce();
        let untested = run.subtract(&tested).outer(depth - 1)?.coalesce();
        let is_plain = later.n_basic_set()? == 1
            && tested.is_subset(run)?
            && started
                .outer(depth - 1)?
                .intersect_params(&untested.params())
                .is_subset(&untested)?;
        Ok(is_plain.then_some((tested, untested)))
    }

    /// Cuts the loop off after the first iteration that leaves it.
    fn finish(&mut self, own: LoopId) -> Result<()> {
        let header = self.graph.header(own).expect("a loop of the region");
        let depth = self.graph.depth(header);
        let inside: Vec<_> =
            self.graph.ids().filter(|&site| self.graph.sites[site].loops.contains(&own)).collect();
        while let Some(&phi) = self.steady.iter().find(|&&phi| {
            self.graph.place(phi).is_some_and(|place| place.site == header)
                && !self.control.checked.contains(&phi)
        }) {
            self.control.checked.insert(phi);
            self.check_steady_phi(phi).map_err(|cause| match cause.kind() {
                refusal::Kind::Unsupported if cause.at.is_none() => {
                    self.blame(Cause::UnevenCounter.into(), header)
                }
                _ => cause,
            })?;
        }
        let (mut stops, mut own_tests) = (Set::nothing(depth), Vec::new());
        for &from in &inside {
            for to in
                self.graph.sites[from].successors().into_iter().filter(|to| !inside.contains(to))
            {
                if self.predicate(from) != self.predicate(header) {
                    return Err(self.blame(Cause::LeftOnData.into(), from));
                }
                let stop = self.edge_domain(from, to).outer(depth)?;
                stops = stops.union(&stop);
                if from == header || self.graph.sites[from].successors().contains(&header) {
                    own_tests.push(stop);
                }
            }
        }
        let (stops, started) = (stops.coalesce(), self.domain(header).clone());
        if stops.is_empty()? && !started.is_empty()? {
            return Err(self.blame(Cause::NoBound.into(), header));
        }
        let onward = Map::everything(depth, depth).agreeing(depth - 1).order_lt(
            Dim::In,
            depth - 1,
            Dim::Out,
            depth - 1,
        );
        let ending = stops.outer(depth - 1)?.coalesce();
        let mut run = started
            .intersect(&ending.add_dims(Dim::Out, 1))
            .subtract(&stops.apply(&onward))
            .coalesce();
        let endless = started.outer(depth - 1)?.subtract(&ending);
        if !endless.is_empty()? {
            self.demand(header, Demand::Avoids(endless), Reason::LoopsEnd);
        }
        if let Some((tested, untested)) = self.with_first_test(own, &started, &run)? {
            self.demand(header, Demand::Avoids(untested), Reason::LoopsEnd);
            run = tested;
        }
        // A loop that starts past its `!=` bound runs on to another exit. With that case in the
        // domain, the new loop would always count that far.
        for test in own_tests {
            if run.n_basic_set()? < 2 {
                break;
            }
            let met = test.params().coalesce();
            let usual = run.intersect_params(&met).coalesce();
            if usual.n_basic_set()? < run.n_basic_set()? && !run.is_subset(&usual)? {
                let missed = run.subtract(&usual).outer(depth - 1)?.coalesce();
                self.demand(header, Demand::Avoids(missed), Reason::LoopsEnd);
                run = usual;
            }
        }
        let sites = &self.graph.sites;
        for site in inside.into_iter().filter(|&site| sites[site].leader == site) {
            let cut = match site == header {
                true => run.clone(),
                false => self
                    .domain(site)
                    .intersect(&run.add_dims(Dim::Out, self.graph.depth(site) - depth))
                    .coalesce(),
            };
            at_most(
                limits::PIECES,
                cut.n_basic_set()?,
                "cases in the conditions around a statement",
            )?;
            self.control.domains.insert(site, cut);
        }
        self.control.finished.insert(header);
        Ok(())
    }
}
