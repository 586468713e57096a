//! From pointers to arrays and their cells.

use super::builder::Builder;
use super::delinearize::{Shape, delinearize, is_linear};
use super::integers::not_affine;
use super::rows::{Entry, Table};
use super::{ArrayId, Cell, Memory, Node, Storage};
use crate::int::{Atom, Cond, Interval, Poly, bounds, gcd};
use crate::ir::{Expr, ExprKind, IntOp, Kind, SiteId, Type, ValueId};
use crate::isl::{Dim, Set};
use crate::refusal::{Kind as Cause, Refusal, Result};
use std::collections::BTreeMap;

const WANDERING: &str =
    "an access goes through a pointer that changes in the nest; index one flat array instead";

/// An access, and whether its source rather than its destination is meant.
pub type Side = (ValueId, bool);

/// The accesses to one array.
type Members = Vec<(Side, Address)>;

#[derive(Clone, Debug)]
pub struct Address {
    /// A pointer parameter, or a choice between two.
    pub base: Poly,
    /// In bytes; `None` if it depends on data.
    pub offset: Option<Poly>,
    /// If set, `base` is a table, and `offset` counts from the pointer in this entry of it.
    pub entry: Option<Entry>,
}

/// A `memset` or `memcpy` as a loop of its own over `count` elements.
#[derive(Clone)]
pub struct Sweep {
    pub count: Poly,
    pub element: Type,
}

/// The cell of each access. A data-dependent one has no subscripts and as yet no pointer.
pub type Cells = BTreeMap<Side, Result<(Cell, bool)>>;

impl Address {
    fn bases(&self) -> Vec<u32> {
        let index = |pointer: &Poly| {
            if let Some(Atom::Param(index)) = pointer.as_atom() { Some(*index) } else { None }
        };
        match self.base.as_atom() {
            Some(Atom::Select(select)) => {
                [&select.1, &select.2].into_iter().filter_map(index).collect()
            }
            _ => index(&self.base).into_iter().collect(),
        }
    }
}

impl Builder<'_, '_> {
    pub fn pointer_of(&self, (access, source): Side) -> ValueId {
        if source {
            self.function.values[access].operands[1]
        } else {
            self.function.pointer(access).expect("an access")
        }
    }

    pub fn type_of_access(&self, access: ValueId) -> Type {
        let value = &self.function.values[access];
        match value.kind {
            Kind::Load { .. } => value.ty,
            Kind::Store { .. } => self.function.values[value.operands[0]].ty,
            _ => self.sweeps[&access].element,
        }
    }

    pub fn locate_accesses(&mut self, site: SiteId) -> Result<()> {
        for &access in
            self.graph.values(site).iter().filter(|&&value| self.function.pointer(value).is_some())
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
            if matches!(kind, Kind::Fill | Kind::Copy { .. }) {
                let unknown = |_| {
                    Refusal::unsupported(
                        "the length or place of a memset or memcpy depends on data",
                    )
                    .at(access)
                };
                let sweep =
                    self.attempt(|builder| builder.sweep(access, site))?.map_err(unknown)?;
                self.sweeps.insert(access, sweep);
            }
        }
        Ok(())
    }

    pub fn locate(&mut self, pointer: ValueId, site: SiteId) -> Result<Result<Address>> {
        let evolution = self.evolution(pointer, site);
        // A fixed row, as in `A[0][j]`, would overlap the others if it were an array of its own.
        if evolution.base().is_some_and(|base| self.is_row(base))
            && let Ok(address) = self.attempt(|builder| builder.locate_in_row(&evolution, site))?
        {
            return Ok(Ok(address));
        }
        let affine = self.attempt(|builder| {
            let address = builder.integer_of(&evolution, site)?.poly;
            let base = builder
                .integer_of(
                    &Expr::new(
                        Type::Pointer,
                        ExprKind::Value(evolution.base().ok_or_else(not_affine)?),
                    ),
                    site,
                )?
                .poly;
            let base =
                base.filter(|monomial| monomial.iter().any(|atom| builder.model.is_address(atom)));
            let offset = builder.without_addresses(&(address - &base));
            let plain = base.as_atom().is_some()
                && is_linear(&offset)
                && !offset.mentions(&|atom| builder.model.is_address(atom));
            if plain {
                Ok(Address { base, offset: Some(offset), entry: None })
            } else {
                Err(not_affine())
            }
        })?;
        if affine.is_ok() {
            return Ok(affine);
        }
        self.attempt(|builder| match evolution.base() {
            Some(base) if builder.is_invariant(base) => {
                let base = builder.opaque(&Expr::new(Type::Pointer, ExprKind::Value(base)))?.poly;
                Ok(Address { base, offset: None, entry: None })
            }
            _ => builder.locate_in_row(&evolution, site).map_err(|cause| match cause.kind {
                Cause::Unsupported => Refusal::unsupported(WANDERING),
                _ => cause,
            }),
        })
    }

    /// Gives a fill or a copy an iterator, with the element type of its neighbours if that fits.
    fn sweep(&mut self, access: ValueId, site: SiteId) -> Result<Sweep> {
        let length = self.integer(self.function.values[access].operands[2], site)?;
        let length = self.value(&length, false, site);
        let length = self.linearized(&length);
        let sides: Vec<Side> =
            self.addresses.range((access, false)..=(access, true)).map(|(side, _)| *side).collect();
        let mut unit = gcd(8, length.content());
        for side in &sides {
            unit =
                gcd(unit, self.addresses[side].clone()?.offset.ok_or_else(not_affine)?.content());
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
        for side in sides {
            if let Some(Ok(Address { offset: Some(offset), .. })) = self.addresses.get_mut(&side) {
                *offset = offset.clone() + Poly::iter(self.graph.depth(site)) * element.bytes();
            }
        }
        if length.is_affine() {
            Ok(Sweep { count: length.floor(element.bytes()), element })
        } else {
            Err(not_affine())
        }
    }

    /// `domain`, with the access's own loop if it has one.
    pub fn swept(&self, access: ValueId, domain: &Set) -> Result<Set> {
        let (Some(sweep), depth) = (self.sweeps.get(&access), domain.dim(Dim::Out)?) else {
            return Ok(domain.clone());
        };
        let within = Cond::all([
            Cond::at_most(0, Poly::iter(depth)),
            Cond::less(Poly::iter(depth), &sweep.count),
        ]);
        Ok(domain.add_dims(Dim::Out, 1).intersect(&within.to_isl(depth + 1)))
    }

    pub fn instances_of(&self, access: ValueId) -> Result<Set> {
        self.swept(access, self.domain(self.graph.place(access).expect("in the region").site))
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

    pub fn form_arrays(&mut self) -> Result<Cells> {
        let mut cells = Cells::new();
        let mut groups: Vec<(Vec<u32>, Members)> = Vec::new();
        let mut located: Vec<_> = self
            .addresses
            .clone()
            .into_iter()
            .filter(|(side, _)| self.hoisted(side.0).is_none())
            .collect();
        located.sort_by_key(|(_, address)| {
            address.as_ref().map_or(0, |address| 2 - address.bases().len())
        });
        for (side, address) in located {
            let mut address = match address {
                Ok(address) => address,
                Err(refusal) => {
                    cells.insert(side, Err(refusal));
                    continue;
                }
            };
            for &(whole, part, factor) in &self.multiples {
                address.offset = address
                    .offset
                    .map(|offset| offset.with(&Atom::Param(whole), &(Poly::param(part) * factor)));
            }
            let bases = address.bases();
            match groups.iter_mut().find(|(known, members)| {
                members[0].1.entry.is_some() == address.entry.is_some()
                    && bases.iter().any(|base| known.contains(base))
            }) {
                Some((known, members)) if bases.iter().all(|base| known.contains(base)) => {
                    members.push((side, address))
                }
                Some(_) => {
                    return Err(Refusal::unsupported(
                        "more than two buffers change places; rotate indices instead",
                    )
                    .at(side.0));
                }
                None => groups.push((bases, vec![(side, address)])),
            }
        }
        // Rows come first and take the user's name; their table is seldom heard of again.
        groups.sort_by_key(|(_, members)| members[0].1.entry.is_none());
        for (bases, members) in groups {
            self.form_array(bases, &members, &mut cells)?;
        }
        Ok(cells)
    }

    fn form_array(
        &mut self,
        bases: Vec<u32>,
        members: &[(Side, Address)],
        cells: &mut Cells,
    ) -> Result<()> {
        let affine: Vec<_> = members
            .iter()
            .filter_map(|(side, address)| Some((side.0, address.offset.clone()?)))
            .collect();
        let width = members
            .iter()
            .fold(0, |width, (side, _)| gcd(width, self.type_of_access(side.0).bytes()))
            .max(1);
        let written = members.iter().any(|(side, _)| !side.1 && self.function.writes(side.0));
        let mut shape = self.shape(&affine, width, true)?;
        if written
            && shape.as_ref().map(|shape| self.leaves_constant_rows(shape, &affine)).transpose()?
                == Some(true)
        {
            shape = self.shape(&affine, width, false)?;
        }
        let unknown = || {
            Refusal::unsupported("the subscripts of an array do not fit one shape")
                .at(members[0].0.0)
        };
        let Shape { strides, shift, subscripts } =
            self.in_descriptor_order(shape.ok_or_else(unknown)?);
        let names: Vec<_> =
            bases.iter().map(|&base| self.model.params[base as usize].name.clone()).collect();
        let table = Table::of(members.iter().filter_map(|(_, address)| address.entry.as_ref()));
        let element = strides[strides.len() - 1].constant();
        let rank = strides.len() + usize::from(bases.len() > 1 || table.is_some());
        let memory =
            Memory { bases: bases.clone(), table, shift, strides, extent: None, dead: false };
        let array: ArrayId =
            self.model.add_array(&names.join("/"), element, rank, Storage::Memory(memory));
        let mut rows = subscripts.into_iter();
        for (side, address) in members {
            let mut subscripts = Vec::new();
            if address.offset.is_some() {
                subscripts = rows
                    .next()
                    .expect("one per offset")
                    .iter()
                    .map(|poly| self.linearized(poly))
                    .collect();
                if let [first, second] = bases[..] {
                    let which = address
                        .base
                        .with(&Atom::Param(first), &0.into())
                        .with(&Atom::Param(second), &1.into());
                    subscripts.insert(0, as_parity(which));
                } else if let Some((table, entry)) = table.zip(address.entry.as_ref()) {
                    subscripts.insert(0, table.row(&entry.offset));
                }
            }
            let align = match self.function.values[side.0].kind {
                Kind::Load { align } | Kind::Store { align } => align,
                _ => 1,
            };
            let cell =
                Cell { array, subscripts, ty: self.type_of_access(side.0), align, pointer: None };
            cells.insert(*side, Ok((cell, address.offset.is_some())));
        }
        Ok(())
    }

    /// Where in a structure the one parameter of a stride was loaded from.
    fn field_of(&self, stride: &Poly) -> Option<i128> {
        let [(monomial, _)] = stride.terms().collect::<Vec<_>>()[..] else { return None };
        let node = match &monomial[..] {
            [Atom::Floor(dividend, _)] => return self.field_of(dividend),
            [Atom::Param(index)] => &self.model.nodes[self.model.params[*index as usize].node],
            _ => return None,
        };
        let load = match node {
            Node::Index(value, _) => return self.field_of(value),
            Node::Outside(value) | Node::Fetch(value, _) => *value,
            _ => return None,
        };
        match &self.host.evolution(self.function.pointer(load)?, None)?.kind {
            ExprKind::Apply(IntOp::Add, terms) => match terms[0].kind {
                ExprKind::Constant(offset) => Some(offset),
                _ => None,
            },
            _ => None,
        }
    }

    /// Independent strides have no order of their own. A Fortran descriptor, which counts them in
    /// bytes, lists the shortest first; the cost model wants it last.
    fn in_descriptor_order(&self, mut shape: Shape) -> Shape {
        let in_bytes = |stride: &Poly| {
            stride.as_atom().is_some()
                || self.multiples.iter().any(|&(_, part, _)| stride.has(&Atom::Param(part)))
        };
        let fields: Vec<_> = shape
            .strides
            .iter()
            .map_while(|stride| self.field_of(stride).filter(|_| in_bytes(stride)))
            .collect();
        let mut order = Vec::from_iter(0..fields.len());
        order.sort_by_key(|&dim| -fields[dim]);
        for dims in shape.subscripts.iter_mut().chain([&mut shape.strides]) {
            let sorted: Vec<_> = order.iter().map(|&dim| dims[dim].clone()).collect();
            dims.splice(..order.len(), sorted);
        }
        shape
    }

    fn shape(
        &self,
        accesses: &[(ValueId, Poly)],
        width: i128,
        constant_rows: bool,
    ) -> Result<Option<Shape>> {
        let offsets: Vec<_> = accesses.iter().map(|(_, offset)| offset.clone()).collect();
        delinearize(&offsets, width, constant_rows, &mut |k, rest, stride| {
            let site = self.graph.place(accesses[k].0).expect("in the region").site;
            let plain = self.is_plainly_non_negative(rest, site) && rest.constant() < 8 * width;
            if plain || !rest.is_affine() || !stride.is_affine() {
                return Ok(0);
            }
            let domain = self.instances_of(accesses[k].0)?.intersect_params(&self.model.context);
            let always =
                |condition: Cond| domain.is_subset(&condition.to_isl(domain.dim(Dim::Out)?));
            Ok(if always(Cond::less(rest, 0))? {
                -1
            } else {
                always(Cond::at_most(stride, rest))?.into()
            })
        })
    }

    /// Whether the accesses are known to run past a row of constant length.
    fn leaves_constant_rows(&self, shape: &Shape, accesses: &[(ValueId, Poly)]) -> Result<bool> {
        for dim in 1..shape.strides.len() {
            let (Some(row), Some(step)) =
                (shape.strides[dim - 1].as_constant(), shape.strides[dim].as_constant())
            else {
                continue;
            };
            let mut ends = Vec::new();
            for ((access, _), subscripts) in
                accesses.iter().zip(&shape.subscripts).filter(|(_, all)| all[dim].is_affine())
            {
                let domain = self.instances_of(*access)?;
                let values =
                    domain.apply(&crate::int::function(domain.dim(Dim::Out)?, [&subscripts[dim]]));
                let extra = if dim + 1 == shape.strides.len() {
                    self.type_of_access(*access).bytes() / step - 1
                } else {
                    0
                };
                // The guard's bounds can be looser than the exact ones.
                if !values.is_empty()? {
                    let loose = bounds(&values, 0)?;
                    ends.extend(loose.low.as_constant());
                    ends.extend(loose.high.as_constant().map(|last| last + extra));
                }
                ends.extend(values.dim_min_val(0).integer()?);
                ends.extend(values.dim_max_val(0).integer()?.map(|last| last + extra));
            }
            if ends
                .iter()
                .max()
                .zip(ends.iter().min())
                .is_some_and(|(high, low)| (high - low + 1) * step > row)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// `t % 2 == 0 ? 0 : 1` and its opposite as a remainder, which isl takes in one piece.
fn as_parity(which: Poly) -> Poly {
    match which.as_atom() {
        Some(Atom::Select(select)) => match &select.0 {
            Cond::Zero(parity) => {
                parity.clone() * (select.2.constant() - select.1.constant()) + &select.1
            }
            _ => which,
        },
        _ => which,
    }
}
