//! What the model takes for granted, turned into requirements on the parameters.

use super::walker::{Demand, Obligation, Walker};
use crate::int::{Atom, Cond, Interval, Poly, bounds};
use crate::ir::SiteId;
use crate::isl::{Dim, Set};
use crate::limits;
use crate::model::Reason;
use crate::refusal::{Cause, Result, at_most};
use std::collections::BTreeMap;

/// A condition on the parameters under which `condition` holds on the whole box.
pub fn throughout(condition: &Cond, iterators: &[Interval]) -> Cond {
    let range = |value| Interval::of(value, iterators);
    match condition {
        Cond::NonNegative(value) => Cond::non_negative(range(value).low),
        Cond::Zero(value) => {
            Cond::all([Cond::zero(range(value).low), Cond::zero(range(value).high)])
        }
        Cond::NonZero(value) => {
            Cond::any([Cond::less(0, range(value).low), Cond::less(range(value).high, 0)])
        }
        Cond::All(parts) => Cond::all(parts.iter().map(|part| throughout(part, iterators))),
        Cond::Any(parts) => Cond::any(parts.iter().map(|part| throughout(part, iterators))),
    }
}

impl Walker<'_> {
    pub fn demand(&mut self, site: SiteId, demand: Demand, reason: Reason) {
        let Demand::Holds(condition) = demand else {
            return self.obligations.push(Obligation { site, demand, reason });
        };
        for part in condition.conjuncts() {
            let large = part.polys().iter().any(|poly| poly.constant().abs() >= 1 << 30);
            let demand = match &part {
                Cond::NonNegative(value) if self.is_plainly_non_negative(value, site) => continue,
                _ if large || !part.is_affine() => Demand::HoldsOnBox(part),
                _ => Demand::Holds(part),
            };
            self.obligations.push(Obligation { site, demand, reason: reason.clone() });
        }
    }

    /// Demands `least <= value <= most` at `site`.
    pub fn demand_within(&mut self, value: &Poly, least: Option<i128>, most: i128, site: SiteId) {
        // Lowering proves that no iterator is this large.
        let magnitude = value.reach(&|atom| match atom {
            Atom::Param(index) => self.model.magnitude(*index),
            _ => limits::ITERATOR_MAGNITUDE,
        });
        if magnitude > most {
            let sides = least
                .map(|least| Cond::at_most(least, value))
                .into_iter()
                .chain([Cond::at_most(value, most)]);
            return self.demand(site, Demand::HoldsOnBox(Cond::all(sides)), Reason::NoWrap);
        }
        // The guard bounds only the parameters that it sees, and these may yet cancel out.
        for index in 0..self.model.params.len() as u32 {
            if self.model.params[index as usize].bounded && value.has(&Atom::Param(index)) {
                let small = Cond::at_most(Poly::param(index), limits::PARAMETER_MAGNITUDE);
                self.demand(site, Demand::HoldsOnBox(small), Reason::NoWrap);
            }
        }
    }

    pub fn bounding_box(&mut self, domain: &Set) -> Result<Vec<Interval>> {
        let each = (0..domain.dim(Dim::Out)?)
            .map(|dim| Ok(self.model.abbreviate_ends(bounds(domain, dim)?)));
        each.collect()
    }

    /// The parameters for which an exact demand is met on `domain`.
    fn met(&self, demand: &Demand, domain: &Set) -> Result<Set> {
        let broken = match demand {
            Demand::Holds(condition) | Demand::HoldsOnBox(condition) => {
                (!condition.clone()).to_isl(domain.dim(Dim::Out)?)
            }
            Demand::Avoids(points) => points.clone(),
        };
        Ok(domain
            .intersect(&broken)
            .params()
            .coalesce()
            .complement()
            .gist(&self.model.context)
            .coalesce())
    }

    /// A condition on the parameters under which the obligation is met on `domain`.
    pub fn sufficient(
        &mut self,
        obligation: &Obligation,
        domain: &Set,
        known_box: &mut Option<Vec<Interval>>,
    ) -> Result<Cond> {
        match &obligation.demand {
            Demand::HoldsOnBox(condition) if !condition.varies() => Ok(condition.clone()),
            Demand::HoldsOnBox(condition) => {
                let iterators = known_box.take().map_or_else(|| self.bounding_box(domain), Ok)?;
                Ok(throughout(condition, known_box.insert(iterators)))
            }
            exact => Cond::from_isl(&self.met(exact, domain)?),
        }
    }

    pub fn discharge_obligations(&mut self) -> Result<()> {
        let mut obligations = std::mem::take(&mut self.obligations);
        // Outer conditions first: they simplify the inner ones.
        obligations.sort_by_key(|obligation| (obligation.site, !obligation.is_about_ending()));
        let (on_box, exact): (Vec<_>, Vec<_>) =
            obligations.iter().partition(|each| matches!(each.demand, Demand::HoldsOnBox(_)));
        let mut done = Vec::new();
        for obligation in exact {
            let site = self.graph.sites[obligation.domain_site(self.graph)].leader;
            if let Demand::Holds(condition) = &obligation.demand {
                if done.contains(&(site, condition)) {
                    continue;
                }
                done.push((site, condition));
            }
            let met = self.met(&obligation.demand, self.domain(site))?;
            let narrowed = self.model.context.intersect(&met);
            if narrowed.is_empty()? {
                return Err(self.blame(
                    Cause::NeverHolds(obligation.reason.to_string()).into(),
                    obligation.site,
                ));
            }
            self.model.require(Cond::from_isl(&met)?, obligation.reason.clone());
            if met.n_basic_set()? == 1 {
                self.model.context = narrowed;
            }
        }
        self.model.context = self.model.context.remove_redundancies();
        let (mut parameters, domains) = (Set::everything(0).params(), self.control.domains.clone());
        for domain in self.survey.control.domains.values_mut() {
            *domain = domain.gist_params(&self.model.context).coalesce().drop_unused_params();
            parameters = parameters.union(&domain.params());
        }
        at_most(
            limits::PARAMETERS,
            parameters.dim(Dim::Param)?,
            "parameters in its bounds and conditions",
        )?;

        let mut boxes = BTreeMap::new();
        for obligation in on_box {
            let site = self.graph.sites[obligation.site].leader;
            let domain = self.domain(site).clone();
            if !domain.is_empty()? {
                let mut condition =
                    self.sufficient(obligation, &domain, boxes.entry(site).or_default())?;
                // A check that never runs cannot fire, whatever the corners of its empty box say.
                if obligation.reason == Reason::UsualPath && condition.as_bool().is_none() {
                    let idle = domain.params().complement().gist(&self.model.context);
                    condition = Cond::any([condition, Cond::from_isl(&idle.coalesce())?]);
                }
                if condition.as_bool() == Some(false) {
                    return Err(
                        self.blame(Cause::NeverHolds(obligation.reason.to_string()).into(), site)
                    );
                }
                self.model.require(condition, obligation.reason.clone());
            }
        }
        self.secure_late_loads(&domains)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        /// A clamped, mirrored or wrapped row number is known to be no less than it can be.
        #[test]
        fn border_subscripts_keep_their_sign(shift in -3_i128..4, edge in -2_i128..3, high in 6_i128..9) {
            let (place, n) = (Poly::iter(0) + shift, Poly::from(high + 1));
            let rows = [
                place.clone() - Poly::min([place.clone(), edge.into()]),
                Poly::select(Cond::less(&place, 0), -place.clone(), place.clone()),
                Poly::select(Cond::less(&place, 0), place.clone() + &n, place.clone()),
            ];
            for row in rows {
                let range = Interval::of(&(row.clone() * Poly::param(0)), &[Interval { low: 0.into(), high: high.into() }]);
                let [least, most] = [range.low, range.high].map(|end| end.with(&Atom::Param(0), &5.into()).constant());
                prop_assert!(least >= 0);
                prop_assert!((0..=high).all(|at| (least..=most).contains(&(5 * row.at(&[at.into()]).constant()))));
            }
        }
        /// The guard's verdict on a box is exact for `a*i*n + b*j + c`, and safe with a product or a quotient.
        #[test]
        fn box_conditions_are_safe(
            factors in prop::array::uniform5(-4_i128..5), n in -5_i128..6, low in -6_i128..3, length in 1_i128..6,
        ) {
            let [a, b, c, d, e] = factors;
            let (i, j) = (Poly::iter(0), Poly::iter(1));
            let value = i.clone() * Poly::param(0) * a + j.clone() * b + c * 7
                + i.clone() * &j * d + (i - j).floor(3) * e;
            let side = Interval { low: low.into(), high: (low + length - 1).into() };
            let with_n = |poly: &Poly| poly.with(&Atom::Param(0), &n.into());
            let verdict = throughout(&Cond::non_negative(value.clone()), &[side.clone(), side]).map(&with_n);
            let points = (low..low + length).flat_map(|i| (low..low + length).map(move |j| [i.into(), j.into()]));
            let truth = points.map(|point| with_n(&value).at(&point).constant()).all(|at| at >= 0);
            prop_assert!(truth || verdict.as_bool() == Some(false));
            prop_assert!(d != 0 || e != 0 || verdict.as_bool() == Some(truth));
        }
    }
}
