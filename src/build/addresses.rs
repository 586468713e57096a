//! From pointers to a base and an offset.

use super::delinearize::is_linear;
use super::survey::{Address, Side, Sweep};
use super::walker::{Demand, Walker};
use crate::int::{Cond, Interval, Poly, gcd};
use crate::ir::{Expr, ExprKind, Graph, Kind, SiteId, Type, ValueId};
use crate::isl::Set;
use crate::model::Reason;
use crate::refusal;
use crate::refusal::{Cause, Result};

impl Walker<'_> {
    pub fn locate_accesses(&mut self, site: SiteId) -> Result<()> {
        let function = self.function;
        for &access in
            self.graph.values(site).iter().filter(|&&value| function.pointer(value).is_some())
        {
            let kind = &self.function.values[access].kind;
            for source in [false, true]
                .into_iter()
                .filter(|&source| !source || matches!(kind, Kind::Copy { .. }))
            {
                let address = self.locate(self.pointer_of((access, source)), site)?;
                self.addresses
                    .insert((access, source), address.map_err(|refusal| refusal.at(access)));
            }
            let is_affine =
                matches!(self.addresses[&(access, false)], Ok(Address { offset: Some(_), .. }));
            if matches!(kind, Kind::Load { .. }) && !is_affine && self.target.has_masked_loads() {
                self.locate_picks(access, site)?;
            } else if matches!(kind, Kind::Fill | Kind::Copy { .. }) {
                let unknown = |_| Cause::SweepOnData.at(access);
                let sweep = self.attempt(|walker| walker.sweep(access, site))?.map_err(unknown)?;
                self.sweeps.insert(access, sweep);
            }
        }
        Ok(())
    }

    /// The host moves the first of a loop's carried loads in front of it.
    pub fn locate_first_loads(&mut self) -> Result<()> {
        let (function, graph) = (self.function, self.graph);
        let operands = graph.values(SiteId::new(1)).iter().flat_map(|&phi| graph.incoming(phi));
        for (_, load) in operands.filter(|(from, _)| *from == Graph::ENTRY) {
            let value = &function.values[load];
            if matches!(value.kind, Kind::Load { .. })
                && value.ty != Type::Pointer
                && self.site_of_load(load) == Some(Graph::ENTRY)
                && let Ok(address) = self.locate(value.operands[0], Graph::ENTRY)?
            {
                self.first_loads.insert(load, address);
            }
        }
        Ok(())
    }

    pub fn locate(&mut self, pointer: ValueId, site: SiteId) -> Result<Result<Address>> {
        let evolution = self.evolution(pointer, site);
        // A fixed row, as in `A[0][j]`, would overlap the others if it were an array of its own.
        if evolution.base().is_some_and(|base| self.is_row(base))
            && let Ok(address) = self.attempt(|walker| walker.locate_in_row(&evolution, site))?
        {
            return Ok(Ok(address));
        }
        let affine = self.attempt(|walker| {
            let address = walker.integer_of(&evolution, site)?.poly;
            let base = walker
                .integer_of(
                    &Expr::new(
                        Type::Pointer,
                        ExprKind::Value(evolution.base().ok_or(Cause::NotAffine)?),
                    ),
                    site,
                )?
                .poly;
            let base =
                base.filter(|monomial| monomial.iter().any(|atom| walker.model.is_address(atom)));
            let offset = walker.model.without_addresses(&(address - &base));
            let plain = base.as_atom().is_some()
                && is_linear(&offset)
                && !offset.mentions(&|atom| walker.model.is_address(atom));
            if plain {
                Ok(Address { base, offset: Some(offset), entry: None })
            } else {
                Err(Cause::NotAffine.into())
            }
        })?;
        if affine.is_ok() {
            return Ok(affine);
        }
        self.attempt(|walker| match evolution.base() {
            Some(base) if walker.is_invariant(base) => {
                let base = walker.opaque(&Expr::new(Type::Pointer, ExprKind::Value(base)))?.poly;
                Ok(Address { base, offset: None, entry: None })
            }
            _ => walker.locate_in_row(&evolution, site).map_err(|cause| match cause.kind() {
                refusal::Kind::Unsupported => Cause::MovingPointer.into(),
                _ => cause,
            }),
        })
    }

    /// Gives a fill or a copy an iterator, with the element type of its neighbours if that fits.
    fn sweep(&mut self, access: ValueId, site: SiteId) -> Result<Sweep> {
        let length = self.integer(self.function.values[access].operands[2], site)?;
        let length = self.value(&length, false, site);
        let length = self.model.linearized(&length);
        let sides: Vec<Side> =
            self.addresses.range((access, false)..=(access, true)).map(|(side, _)| *side).collect();
        let mut unit = gcd(8, length.content());
        for side in &sides {
            unit =
                gcd(unit, self.addresses[side].clone()?.offset.ok_or(Cause::NotAffine)?.content());
        }
        let neighbours =
            self.graph.ids().flat_map(|site| self.graph.values(site)).copied().filter(|&other| {
                matches!(self.function.values[other].kind, Kind::Load { .. } | Kind::Store { .. })
                    && sides.iter().any(|&side| {
                        self.base_of(other) == self.evolution(self.pointer_of(side), site).base()
                    })
            });
        let fits = |ty: &Type| ty.packs_into_vectors() && unit % ty.bytes() == 0;
        let element = neighbours
            .map(|other| self.type_of_access(other))
            .find(fits)
            .unwrap_or(Type::Int(8 * unit as u32));
        let mut counter = Poly::iter(self.graph.depth(site));
        if self.moves_backwards(access, &length, site)? {
            counter = length.floor(element.bytes()) - 1 - counter;
        }
        for side in sides {
            if let Some(Ok(Address { offset: Some(offset), .. })) = self.addresses.get_mut(&side) {
                *offset = offset.clone() + counter.clone() * element.bytes();
            }
        }
        if length.is_affine() {
            Ok(Sweep { count: length.floor(element.bytes()), element })
        } else {
            Err(Cause::NotAffine.into())
        }
    }

    /// Whether a `memmove` within one array starts at its end. The guard checks that guess.
    fn moves_backwards(&mut self, access: ValueId, length: &Poly, site: SiteId) -> Result<bool> {
        if self.function.values[access].kind != (Kind::Copy { may_overlap: true }) {
            return Ok(false);
        }
        let (to, from) =
            (self.addresses[&(access, false)].clone()?, self.addresses[&(access, true)].clone()?);
        if !to.bases().iter().any(|base| from.bases().contains(base)) {
            return Ok(false);
        }
        let up = to.offset.ok_or(Cause::NotAffine)? - from.offset.ok_or(Cause::NotAffine)?;
        let backwards = up.terms().next_back().is_some_and(|(_, factor)| factor > 0);
        let ahead = self.model.linearized(&if backwards { -up } else { up });
        let is_safe = Cond::any([Cond::at_most(&ahead, 0), Cond::at_most(length, &ahead)]);
        self.demand(site, Demand::Holds(is_safe), Reason::MovesOneWay);
        Ok(backwards)
    }

    /// The addresses that `write` covers in `domain`, if they are known.
    pub fn bytes_written(&mut self, write: ValueId, domain: &Set) -> Result<Option<Interval>> {
        let Some(Ok(Address { base, offset: Some(offset), entry: None })) =
            self.addresses.get(&(write, false)).cloned()
        else {
            return Ok(None);
        };
        let range =
            Interval::of(&(base + offset), &self.bounding_box(&self.swept(write, domain)?)?);
        Ok(Some(Interval { high: range.high + (self.type_of_access(write).bytes() - 1), ..range }))
    }
}
