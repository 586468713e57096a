//! Invariant values, computed again in front of the nest, loads included.

use super::survey::Pinned;
use super::walker::Walker;
use crate::int::{Atom, Cond, Poly, apart};
use crate::ir::{Expr, IntOp, Kind, Op, SiteId, ValueId};
use crate::isl::Set;
use crate::model::{Node, NodeId, Reason, require};
use crate::refusal::{Cause, Result};
use std::collections::BTreeMap;

impl Walker<'_> {
    pub fn invariant_expr(&mut self, expr: &Expr) -> Result<NodeId> {
        let leaves = expr.values().into_iter().map(|leaf| Ok((leaf, self.invariant(leaf)?)));
        let leaves = leaves.collect::<Result<_>>()?;
        Ok(self.survey.expr_node(&mut self.model, expr, &leaves))
    }

    pub fn invariant(&mut self, id: ValueId) -> Result<NodeId> {
        crate::isl::spend(1)?;
        let (value, Some(place)) = (&self.function.values[id], self.graph.place(id)) else {
            return Ok(self.model.nodes.add(self.survey.outside(id)));
        };
        let mut operands = || {
            value
                .operands
                .iter()
                .map(|&operand| self.invariant(operand))
                .collect::<Result<Vec<_>>>()
        };
        let node = match value.kind {
            Kind::Pure {
                op: Op::Int(op @ (IntOp::Divide { .. } | IntOp::Remainder { .. })),
                ..
            } => Node::Int(op, value.ty, operands()?),
            Kind::Pure { .. } => match (operands()?, self.is_evaluated_once(id)) {
                (operands, true) => self.survey.settled(&mut self.model, id, operands),
                (operands, false) => Node::Copy(id, operands),
            },
            Kind::Load { .. } => Node::Param(self.hoist(id, place.site)?),
            _ => return self.invariant(self.graph.incoming(id)[0].1),
        };
        Ok(self.model.nodes.add(node))
    }

    fn hoist(&mut self, load: ValueId, site: SiteId) -> Result<u32> {
        if let Some(param) = self.hoisted(load) {
            return Ok(param);
        }
        let (pointer, ty) = (self.function.values[load].operands[0], self.function.values[load].ty);
        let base = self.base_of(load).ok_or(Cause::NotAffine)?;
        if !self.is_reached(site) && !self.host.safe_to_load(load) {
            return Err(Cause::NotAffine.into());
        }
        let writes = self.writes_in_region();
        if !self.must_be_affine && writes.iter().any(|&write| self.base_of(write) == Some(base)) {
            return Err(Cause::NotAffine.into());
        }
        let address = self.integer(pointer, site)?.poly;
        let twin = |other: &&Pinned| {
            other.address == address && self.model.params[other.param as usize].ty == ty
        };
        let stable = self.is_never_written(load, base);
        if let Some(twin) = self.pinned.iter().find(twin).cloned() {
            self.pinned.push(Pinned { load, base, stable, late: false, ..twin });
            return Ok(twin.param);
        }
        let pointer = self.invariant(pointer)?;
        let node = self.model.nodes.add(Node::Fetch(load, pointer));
        let name = self.describe(&self.model, node);
        let param = self.model.param(node, ty, |_| name);
        let mut late = false;
        if !self.host.safe_to_load(load) {
            let first = self.first_instances(site, site).params();
            late = !self.secure(load, site, param)?
                || !self.domain(site).params().is_subset(&first)?;
        }
        self.pinned.push(Pinned { load, base, param, address, bytes: ty.bytes(), stable, late });
        Ok(param)
    }

    /// The instances of `site` while the loops that it shares with `anchor` are in their first iteration.
    fn first_instances(&self, site: SiteId, anchor: SiteId) -> Set {
        let shared = self.graph.sites[site].loops[..self.graph.common_depth(site, anchor)]
            .iter()
            .enumerate();
        let first = Cond::all(
            shared.map(|(depth, own)| Cond::zero(Poly::iter(depth) - &self.control.starts[own])),
        );
        self.domain(site).intersect(&first.to_isl(self.graph.depth(site)))
    }

    /// Lets the guard load only what the original is sure to: the first iteration reaches the load,
    /// and nothing on the way there wraps, leaves the nest or overwrites an earlier hoisted value.
    /// Returns false if the first iteration never reaches it.
    pub fn secure(&mut self, load: ValueId, site: SiteId, param: u32) -> Result<bool> {
        let unsure = || Cause::LoadOnData.at(load);
        if !self.control.is_unconditional(self.graph.sites[site].leader) {
            return Err(unsure());
        }
        let reached = self.first_instances(site, site).params().coalesce();
        if reached.is_empty()? {
            return if self.pinned.iter().all(|pinned| pinned.stable) {
                Ok(false)
            } else {
                Err(unsure())
            };
        }
        let mut needs = Vec::new();
        require(&mut needs, Cond::from_isl(&reached)?, Reason::Loaded);
        for obligation in
            self.obligations.clone().iter().filter(|obligation| obligation.site <= site)
        {
            if !obligation.is_about_ending()
                || self.graph.common_depth(obligation.site, site)
                    < self.graph.depth(obligation.site)
            {
                let domain = self.first_instances(obligation.domain_site(self.graph), site);
                require(
                    &mut needs,
                    self.sufficient(obligation, &domain, &mut None)?,
                    obligation.reason.clone(),
                );
            }
        }
        let (graph, here) = (self.graph, self.graph.place(load));
        for write in self.writes_in_region().into_iter().filter(|&write| graph.place(write) < here)
        {
            for pinned in self
                .pinned
                .clone()
                .iter()
                .filter(|pinned| !self.cannot_write(write, (pinned.load, pinned.base)))
                .cloned()
                .collect::<Vec<_>>()
            {
                let domain = self
                    .first_instances(self.graph.place(write).expect("in the region").site, site);
                if !domain.is_empty()? {
                    let written = self.bytes_written(write, &domain)?.ok_or_else(unsure)?;
                    require(&mut needs, apart(&written, &pinned.bytes_read()), Reason::Loaded);
                }
            }
        }
        if needs.iter().any(|need| need.condition.mentions(&|atom| *atom == Atom::Param(param))) {
            return Err(unsure());
        }
        self.model.params[param as usize].needs = needs;
        Ok(true)
    }

    /// Completes `secure` for the loads that may wait for a later iteration, once the bounds are
    /// known. `domains` take no requirement for granted.
    pub fn secure_late_loads(&mut self, domains: &BTreeMap<SiteId, Set>) -> Result<()> {
        for pinned in self.pinned.clone().into_iter().filter(|pinned| pinned.late) {
            let site = self.graph.place(pinned.load).expect("in the region").site;
            let mut needs = Vec::new();
            let reached = domains[&self.graph.sites[site].leader].params().coalesce();
            require(&mut needs, Cond::from_isl(&reached)?, Reason::Loaded);
            let earlier = |atom: &Atom| !matches!(atom, Atom::Param(index) if self.depends_on(*index, pinned.param));
            needs.extend(
                self.model
                    .requirements
                    .iter()
                    .filter(|need| !need.condition.mentions(&|atom| !earlier(atom)))
                    .cloned(),
            );
            let circular = needs.iter().any(|need| need.condition.mentions(&|atom| !earlier(atom)));
            // Until the guard has looked at such a value, the nest may end sooner than its model.
            let is_unsure = |other: &Pinned| {
                other.param != pinned.param && !(other.stable && self.is_invariant(other.load))
            };
            if !circular && !self.pinned.iter().any(is_unsure) {
                self.model.params[pinned.param as usize].needs = needs;
            } else if self.model.params[pinned.param as usize].needs.is_empty() {
                return Err(Cause::LoadSometimes.at(pinned.load));
            }
        }
        Ok(())
    }

    /// Whether the guard must know the parameter `root` to compute the parameter `index`.
    fn depends_on(&self, index: u32, root: u32) -> bool {
        let param = &self.model.params[index as usize];
        let depends =
            |atom: &Atom| matches!(atom, Atom::Param(inner) if self.depends_on(*inner, root));
        index == root
            || param.needs.iter().any(|need| need.condition.mentions(&depends))
            || self.model.nodes.reachable([param.node]).into_iter().any(|node| {
                match &self.model.nodes[node] {
                    Node::Param(inner) => self.depends_on(*inner, root),
                    Node::Index(value, _) => value.mentions(&depends),
                    _ => false,
                }
            })
    }
}
