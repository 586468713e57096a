//! Where each SSA value can be found again: in a cell of memory or in a variable.
//!
//! The host has moved values out of memory into PHIs. A PHI that always equals some cell is read
//! from that cell again. The other PHIs that feed each other share one variable.

use super::arrays::Cells;
use super::survey::{Address, Survey};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Graph, Kind, Moment, Place, SiteId, ValueId};
use crate::model::{Cell, Model, Storage};
use crate::refusal::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

/// From `since` on, the cell holds the value, until something writes it.
#[derive(Clone)]
pub struct Home {
    pub cell: Cell,
    pub since: Place,
}

/// An assignment of `value` to a variable.
#[derive(Clone)]
pub struct Assignment {
    pub place: Place,
    pub value: ValueId,
    pub variable: Cell,
}

#[derive(Default)]
pub struct Dataflow {
    pub homes: BTreeMap<ValueId, Vec<Home>>,
    pub assignments: Vec<Assignment>,
    /// The stores, fills and copies, with their cell unless that depends on data.
    writes: Vec<(ValueId, Place, Cell, bool)>,
}

fn on_edge(from: SiteId, to: SiteId, step: usize) -> Place {
    Place { site: from, toward: Some(to), step }
}

struct Tracer<'a> {
    survey: &'a Survey<'a>,
    model: &'a mut Model,
}

impl<'a> Deref for Tracer<'a> {
    type Target = Survey<'a>;
    fn deref(&self) -> &Survey<'a> {
        self.survey
    }
}

pub fn trace(survey: &Survey, model: &mut Model, cells: &Cells) -> Result<Dataflow> {
    Tracer { survey, model }.trace_values(cells)
}

impl Tracer<'_> {
    fn trace_values(&mut self, cells: &Cells) -> Result<Dataflow> {
        let mut flow = Dataflow::default();
        for (&(access, source), cell) in cells {
            let (place, value) =
                (self.graph.place(access).expect("in the region"), &self.function.values[access]);
            if !source && self.function.writes(access) {
                let (cell, affine) = cell.clone()?;
                flow.writes.push((access, place, cell, affine));
            }
            let Ok((cell, true)) = cell.clone() else { continue };
            let held = match value.kind {
                Kind::Load { .. } if !self.picks.contains_key(&access) => access,
                Kind::Store { .. } => value.operands[0],
                _ => continue,
            };
            flow.homes.entry(held).or_default().push(Home { cell, since: place });
        }
        let phis = self.graph.ids().flat_map(|site| self.graph.values(site)).copied();
        let phis: Vec<_> = phis
            .filter(|&phi| {
                matches!(self.function.values[phi].kind, Kind::Phi(_)) && !self.is_counter(phi)
            })
            .collect();
        let homeless = self.find_homes(&phis, &mut flow)?;
        self.form_variables(&homeless, &mut flow)?;
        Ok(flow)
    }

    /// A cell in the iterators of `to`, expressed in those of `from` on the edge between them.
    fn seen_from_edge(&self, cell: &Cell, from: SiteId, to: SiteId) -> Cell {
        let Some(own) = self.graph.headed_by(to) else { return cell.clone() };
        let dim = self.graph.depth(to) - 1;
        let next = if from >= to { Poly::iter(dim) + 1 } else { self.control.starts[&own].clone() };
        cell.map(|subscript| subscript.with(&Atom::Iter(dim), &next))
    }

    /// Whether the cells are one on this edge. The host simplifies subscripts behind a test of a counter.
    fn coincide(&self, [a, b]: [&Cell; 2], from: SiteId, to: SiteId) -> Result<bool> {
        let depth = self.graph.depth(from);
        let gaps = a.subscripts.iter().zip(&b.subscripts).map(|(a, b)| a.clone() - b);
        let is_alike = Cell { subscripts: b.subscripts.clone(), ..a.clone() }.is_same_as(b);
        let agree = Cond::all(gaps.map(Cond::zero));
        Ok(match agree.as_bool() {
            _ if !is_alike => false,
            Some(known) => known,
            None => {
                from != Graph::ENTRY
                    && agree.is_affine()
                    && agree.polys().iter().all(|gap| gap.is_within(depth))
                    && self.edge_domain(from, to).is_subset(&agree.to_isl(depth))?
            }
        })
    }

    fn is_first_load_of(&self, load: ValueId, cell: &Cell) -> bool {
        let (Some(Address { base, offset: Some(offset), entry: None }), Storage::Memory(memory)) =
            (self.first_loads.get(&load), &self.model.arrays[cell.array].storage)
        else {
            return false;
        };
        let terms = cell
            .subscripts
            .iter()
            .zip(&memory.strides)
            .map(|(own, stride)| self.model.spelled_out(own) * stride);
        cell.subscripts.len() == memory.strides.len()
            && *base == Poly::param(memory.bases[0])
            && self.function.values[load].ty == cell.ty
            && terms.sum::<Poly>() + &memory.shift == *offset
    }

    /// Gives a home to each PHI that equals one cell on every incoming edge, and returns the others.
    /// PHIs vouch for each other, so all candidates are taken on trust and then struck off.
    fn find_homes(&mut self, phis: &[ValueId], flow: &mut Dataflow) -> Result<Vec<ValueId>> {
        const MOST_CANDIDATES: usize = 3;
        let stores = flow.homes.clone();
        let mut candidates = BTreeMap::<ValueId, Vec<Home>>::new();
        let homes_of = |candidates: &BTreeMap<_, Vec<Home>>, value| {
            [stores.get(&value), candidates.get(&value)]
                .into_iter()
                .flatten()
                .flatten()
                .cloned()
                .collect::<Vec<_>>()
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &phi in phis {
                let since = self.graph.place(phi).expect("in the region");
                let (depth, is_header) =
                    (self.graph.depth(since.site), self.graph.headed_by(since.site).is_some());
                for (_, operand) in self
                    .graph
                    .incoming(phi)
                    .into_iter()
                    .filter(|(from, _)| !is_header || *from >= since.site)
                {
                    for home in homes_of(&candidates, operand) {
                        let cell = match is_header {
                            true => home.cell.map(|each| {
                                each.with(&Atom::Iter(depth - 1), &(Poly::iter(depth - 1) - 1))
                            }),
                            false => home.cell,
                        };
                        let own = candidates.entry(phi).or_default();
                        let is_new = own.len() < MOST_CANDIDATES
                            && !own.iter().any(|other| other.cell.is_same_as(&cell));
                        if is_new
                            && cell.subscripts.iter().all(|subscript| subscript.is_within(depth))
                        {
                            // Only the alignment of the type is sure to hold in other iterations.
                            let align = cell.align.min(1 << cell.ty.bytes().trailing_zeros());
                            own.push(Home { cell: Cell { align, ..cell }, since });
                            changed = true;
                        }
                    }
                }
            }
        }
        changed = true;
        while std::mem::take(&mut changed) {
            for phi in phis {
                let mut kept = Vec::new();
                'homes: for home in candidates.get(phi).cloned().unwrap_or_default() {
                    'edges: for (from, operand) in self.graph.incoming(*phi) {
                        let wanted = self.seen_from_edge(&home.cell, from, home.since.site);
                        if from == Graph::ENTRY && self.is_first_load_of(operand, &wanted) {
                            continue;
                        }
                        for source in homes_of(&candidates, operand) {
                            if self.graph.dominates(source.since.site, from)
                                && self.coincide([&source.cell, &wanted], from, home.since.site)?
                                && flow.is_intact(
                                    self,
                                    self.model,
                                    &source,
                                    on_edge(from, home.since.site, 0).into(),
                                )?
                            {
                                continue 'edges;
                            }
                        }
                        changed = true;
                        continue 'homes;
                    }
                    kept.push(home);
                }
                candidates.insert(*phi, kept);
            }
        }
        let homeless = phis.iter().copied().filter(|phi| candidates[phi].is_empty()).collect();
        for (phi, homes) in candidates {
            flow.homes.entry(phi).or_default().splice(..0, homes);
        }
        Ok(homeless)
    }

    /// Whether the PHI is a choice between values that can all be computed where it stands.
    fn is_choice(&self, phi: ValueId) -> bool {
        let site = self.graph.place(phi).expect("in the region").site;
        let incoming = self.graph.incoming(phi);
        incoming.len() == 1
            || (self.graph.headed_by(site).is_none()
                && site != self.graph.exit()
                && incoming
                    .iter()
                    .all(|(from, _)| self.graph.depth(*from) == self.graph.depth(site)))
    }

    fn form_variables(&mut self, phis: &[ValueId], flow: &mut Dataflow) -> Result<()> {
        let site = |phi: &ValueId| self.graph.place(*phi).expect("in the region").site;
        let mut webs: Vec<BTreeSet<ValueId>> =
            phis.iter().map(|&phi| BTreeSet::from([phi])).collect();
        for &phi in phis {
            for (_, operand) in self.graph.incoming(phi) {
                let web_of = |value| webs.iter().position(|web| web.contains(&value));
                // The PHI behind a loop takes the same update as the loop's own.
                let is_update = matches!(self.function.values[operand].kind, Kind::Pure { .. })
                    && self.graph.place(operand).is_some_and(|own| {
                        self.graph.depth(own.site) > self.graph.depth(site(&phi))
                    });
                let sharing = self.function.values[operand]
                    .users
                    .iter()
                    .filter(|&&user| is_update && user != phi)
                    .find_map(|&user| web_of(user));
                let (Some(a), Some(b)) = (web_of(phi), web_of(operand).or(sharing)) else {
                    continue;
                };
                if !webs[a].iter().any(|x| webs[b].iter().any(|y| site(x) == site(y))) {
                    let other = std::mem::take(&mut webs[b]);
                    webs[a].extend(other);
                }
            }
        }
        let mut members = BTreeSet::new();
        for web in webs
            .into_iter()
            .filter(|web| web.iter().any(|&phi| !self.is_choice(phi)))
            .collect::<Vec<_>>()
        {
            self.form_variable(&web, &mut members, flow)?;
        }
        Ok(())
    }

    /// Any grouping is right: an assignment is left out only where the variable already has the value.
    fn form_variable(
        &mut self,
        web: &BTreeSet<ValueId>,
        members: &mut BTreeSet<ValueId>,
        flow: &mut Dataflow,
    ) -> Result<()> {
        let first = *web.first().expect("not empty");
        let name =
            web.iter().find_map(|&phi| self.host.name(phi)).unwrap_or_else(|| self.name_of(first));
        let ty = self.function.values[first].ty;
        let variable = Cell::owned(
            self.model.add_array(&name, ty.bytes(), 0, Storage::Scalar),
            Vec::new(),
            ty,
        );
        let mut edges = Vec::new();
        for &phi in web {
            let since = self.graph.place(phi).expect("in the region");
            flow.homes.entry(phi).or_default().insert(0, Home { cell: variable.clone(), since });
            for (from, operand) in self.graph.incoming(phi) {
                edges.push((on_edge(from, since.site, phi.index()), operand));
                // An update is assigned where it is computed, so that it is one statement.
                let Some(place) = self.graph.place(operand) else { continue };
                let computed = matches!(self.function.values[operand].kind, Kind::Pure { .. });
                let in_step = self.graph.sites[place.site].leader == self.graph.sites[from].leader;
                if computed
                    && in_step
                    && from >= self.graph.sites[since.site].dominator
                    && members.insert(operand)
                {
                    let since = Place { step: place.step + 1, ..place };
                    flow.assignments.push(Assignment {
                        place: since,
                        value: operand,
                        variable: variable.clone(),
                    });
                    flow.homes
                        .entry(operand)
                        .or_default()
                        .insert(0, Home { cell: variable.clone(), since });
                }
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (place, value) in std::mem::take(&mut edges) {
                let own = flow
                    .homes
                    .get(&value)
                    .into_iter()
                    .flatten()
                    .find(|home| home.cell.array == variable.array);
                if own
                    .map(|home| flow.is_intact(self, self.model, home, place.into()))
                    .transpose()?
                    == Some(true)
                {
                    edges.push((place, value));
                } else {
                    flow.assignments.push(Assignment { place, value, variable: variable.clone() });
                    changed = true;
                }
            }
        }
        Ok(())
    }
}

impl Dataflow {
    /// Whether the cell of `home` still holds its value at `moment`.
    pub fn is_intact(
        &self,
        survey: &Survey,
        model: &Model,
        home: &Home,
        moment: Moment,
    ) -> Result<bool> {
        let place = moment.place;
        let shared = survey.graph.common_depth(home.since.site, place.site);
        if !home.cell.subscripts.iter().all(|subscript| subscript.is_within(shared)) {
            return Ok(false);
        }
        let between = |middle: Place| survey.graph.is_between(home.since, middle, moment);
        if self
            .assignments
            .iter()
            .any(|each| each.variable.array == home.cell.array && between(each.place))
        {
            return Ok(false);
        }
        for (write, at, cell, affine) in self
            .writes
            .iter()
            .filter(|(_, at, cell, _)| cell.array == home.cell.array && between(*at))
        {
            let fixed = shared.min(survey.graph.common_depth(home.since.site, at.site));
            let gap = |(a, b): (&Poly, &Poly)| {
                (a.clone() - b).as_constant().filter(|_| a.is_within(fixed))
            };
            let gaps: Vec<_> = cell.subscripts.iter().zip(&home.cell.subscripts).map(gap).collect();
            let single = [cell, &home.cell]
                .iter()
                .all(|each| each.ty.bytes() == model.arrays[each.array].element_bytes);
            if !affine || gaps.iter().all(|gap| *gap == Some(0)) {
                return Ok(false);
            } else if single && gaps.iter().any(|gap| gap.is_some_and(|gap| gap != 0)) {
                continue;
            }
            let reader = place.toward.map_or_else(
                || survey.domain(place.site).clone(),
                |to| survey.edge_domain(place.site, to),
            );
            let writer = survey.instances_of(*write)?;
            let read = model
                .elements(&home.cell, survey.graph.depth(place.site))
                .intersect_domain(&reader);
            let written =
                model.elements(cell, writer.dim(crate::isl::Dim::Out)?).intersect_domain(&writer);
            if !read
                .apply_range(&written.reverse())
                .agreeing(fixed)
                .domain()
                .intersect_params(&model.context)
                .is_empty()?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
