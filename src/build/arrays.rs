//! The second phase: addresses become arrays, with a cell for each access.

use super::delinearize::{Shape, delinearize};
use super::survey::{Address, Side, Survey};
use crate::int::{Atom, Cond, Poly, bounds, gcd};
use crate::ir::{ExprKind, IntOp, Kind, ValueId};
use crate::isl::Dim;
use crate::model::{ArrayId, Cell, Memory, Model, Node, Storage, Table};
use crate::refusal::{Cause, Result};
use std::collections::BTreeMap;
use std::ops::Deref;

/// The accesses to one array.
type Members = Vec<(Side, Address)>;

/// The cell of each access. A data-dependent one has no subscripts and as yet no pointer.
pub type Cells = BTreeMap<Side, Result<(Cell, bool)>>;

struct ArrayBuilder<'a> {
    survey: &'a Survey<'a>,
    model: &'a mut Model,
}

impl<'a> Deref for ArrayBuilder<'a> {
    type Target = Survey<'a>;
    fn deref(&self) -> &Survey<'a> {
        self.survey
    }
}

pub fn form(survey: &Survey, model: &mut Model) -> Result<Cells> {
    ArrayBuilder { survey, model }.form_arrays()
}

/// The bytes into each table that the address goes through.
fn path_of(address: &Address) -> &[Poly] {
    address.entry.as_ref().map_or(&[], |entry| &entry.route.path)
}

/// The widest spacing that all the entries at one level fit.
fn table_of(members: &[(Side, Address)], level: usize) -> Table {
    let offsets: Vec<_> = members
        .iter()
        .filter_map(|(_, address)| address.entry.as_ref())
        .flat_map(|entry| entry.loads.iter().map(|(_, own)| own).chain([&entry.route]))
        .map(|route| &route.path[level])
        .collect();
    let first = offsets[0].constant();
    let spacing = |stride, offset: &&Poly| gcd(stride, ((*offset).clone() - first).content());
    let stride = offsets.iter().fold(0, spacing).max(1);
    Table { shift: first.rem_euclid(stride), stride }
}

impl ArrayBuilder<'_> {
    fn form_arrays(&mut self) -> Result<Cells> {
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
                path_of(&members[0].1).len() == path_of(&address).len()
                    && bases.iter().any(|base| known.contains(base))
            }) {
                Some((known, members)) if bases.iter().all(|base| known.contains(base)) => {
                    members.push((side, address))
                }
                Some(_) => {
                    return Err(Cause::ManyBuffers.at(side.0));
                }
                None => groups.push((bases, vec![(side, address)])),
            }
        }
        // Rows come first and take the user's name; their table is seldom heard of again.
        groups.sort_by_key(|(_, members)| std::cmp::Reverse(path_of(&members[0].1).len()));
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
        let unknown = || Cause::NoShape.at(members[0].0.0);
        let Shape { strides, shift, subscripts } =
            self.in_descriptor_order(shape.ok_or_else(unknown)?);
        let names: Vec<_> =
            bases.iter().map(|&base| self.model.params[base as usize].name.clone()).collect();
        let levels = 0..path_of(&members[0].1).len();
        let tables: Vec<_> = levels.map(|level| table_of(members, level)).collect();
        let element = strides[strides.len() - 1].constant();
        let rank = strides.len() + usize::from(bases.len() > 1) + tables.len();
        let memory = Memory {
            bases: bases.clone(),
            tables: tables.clone(),
            shift,
            strides,
            extent: None,
            dead: false,
        };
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
                    .map(|poly| self.model.linearized(poly))
                    .collect();
                let row =
                    tables.iter().zip(path_of(address)).map(|(table, bytes)| table.row(bytes));
                subscripts.splice(..0, row);
                if let [first, second] = bases[..] {
                    let which = address
                        .base
                        .with(&Atom::Param(first), &0.into())
                        .with(&Atom::Param(second), &1.into());
                    subscripts.insert(0, as_parity(which));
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
