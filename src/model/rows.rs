//! Arrays whose rows are reached through a table of pointers, such as `double **` and a vector of
//! vectors. The first subscript picks the row; the guard shows that the rows lie apart.

use super::addresses::{Address, Side};
use super::builder::Builder;
use super::delinearize::is_linear;
use super::hoist::Pinned;
use super::integers::not_affine;
use super::separation::Footprint;
use super::{ArrayId, Reason, Storage};
use crate::int::{Atom, Cond, Interval, Poly, bounds, function, gcd};
use crate::ir::{Expr, Kind, SiteId, Type, ValueId};
use crate::isl::{Dim, Set};
use crate::refusal::{Refusal, Result};

const POINTER_BYTES: i128 = 8;

/// The pointer to row `r` lies `shift + r * stride` bytes into the table.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub shift: i128,
    pub stride: i128,
}

/// Where an access finds its row.
#[derive(Clone, Debug)]
pub struct Entry {
    pub load: ValueId,
    /// In bytes, from the start of the table.
    pub offset: Poly,
}

/// Memory that must share no byte with any other span, if either is written.
#[derive(Clone, Debug)]
pub struct Span {
    /// Addresses; for rows, offsets from each row's pointer.
    pub bytes: Interval,
    pub rows: Option<Rows>,
    pub written: bool,
}

/// Consecutive entries of a table.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The pointer parameter.
    pub table: u32,
    /// The offset of the first entry.
    pub first: Poly,
    pub stride: i128,
    pub count: Poly,
}

impl Table {
    /// The widest spacing that all `entries` fit.
    pub fn of<'e>(entries: impl Iterator<Item = &'e Entry>) -> Option<Self> {
        let offsets: Vec<_> = entries.map(|entry| &entry.offset).collect();
        let first = offsets.first()?.constant();
        let spacing = |stride, offset: &&Poly| gcd(stride, ((*offset).clone() - first).content());
        let stride = offsets.iter().fold(0, spacing).max(1);
        Some(Self { shift: first.rem_euclid(stride), stride })
    }

    pub fn row(&self, entry: &Entry) -> Poly {
        (entry.offset.clone() - self.shift).floor(self.stride)
    }

    pub fn offset(&self, row: Poly) -> Poly {
        row * self.stride + self.shift
    }
}

impl Span {
    /// The number of separate pieces of memory.
    pub fn pieces(&self) -> Poly {
        self.rows.as_ref().map_or(1.into(), |rows| rows.count.clone())
    }
}

impl Builder<'_, '_> {
    /// An address at an affine offset from a pointer that is loaded from an affine place.
    pub fn locate_in_row(&mut self, pointer: &Expr, site: SiteId) -> Result<Address> {
        let load = pointer.base().ok_or_else(not_affine)?;
        let loaded = self.graph.place(load).ok_or_else(not_affine)?.site;
        let is_current = matches!(self.function.values[load].kind, Kind::Load { .. })
            && self.graph.common_depth(loaded, site) == self.graph.depth(loaded)
            && self.control.is_unconditional(self.graph.sites[loaded].leader);
        let Some(Ok(Address { base, offset: Some(entry), entry: None })) =
            self.addresses.get(&(load, false)).filter(|_| is_current).cloned()
        else {
            return Err(not_affine());
        };
        let offset = self.integer_of(&pointer.without_base(), site)?.poly;
        let offset = self.without_addresses(&offset);
        let plain = matches!(base.as_atom(), Some(Atom::Param(_)))
            && entry.is_affine()
            && is_linear(&offset)
            && !offset.mentions(&|atom| self.model.is_address(atom));
        let entry = Some(Entry { load, offset: entry });
        plain.then_some(Address { base, offset: Some(offset), entry }).ok_or_else(not_affine)
    }

    /// The rows of `array` and their table. `bytes` is what the nest accesses of each row.
    pub fn span_rows(
        &mut self,
        array: ArrayId,
        sides: &[Side],
        bytes: Interval,
        written: bool,
    ) -> Result<()> {
        let Storage::Memory(memory) = &self.model.arrays[array].storage else { unreachable!() };
        let (base, table) = (memory.bases[0], memory.table.expect("an array of rows"));
        let mut loaded = Set::nothing(1);
        for side in sides {
            let entry = self.addresses[side].clone()?.entry.expect("an access to a row");
            let instances = self.instances_of(entry.load)?;
            let row = function(instances.dim(Dim::Out)?, [&table.row(&entry)]);
            loaded = loaded.union(&instances.apply(&row)).coalesce();
        }
        // The guard reads only entries that the original reads too.
        let Interval { low, high } = bounds(&loaded, 0)?;
        let between = [Cond::at_most(&low, Poly::iter(0)), Cond::at_most(Poly::iter(0), &high)];
        let skipping = Cond::all(between).to_isl(1).subtract(&loaded).params().coalesce();
        let whole = skipping.complement().gist(&self.model.context).coalesce();
        self.require_possible(Cond::from_isl(&whole)?, Reason::Loaded)?;

        let range = self.model.abbreviate_ends(Interval { low, high });
        let count = self.model.abbreviate(Poly::max([range.length(), 0.into()]));
        let (first, last) = (table.offset(range.low), table.offset(range.high));
        let entries = Interval {
            low: Poly::param(base) + &first,
            high: Poly::param(base) + last + (POINTER_BYTES - 1),
        };
        let rows = Some(Rows { table: base, first, stride: table.stride, count });
        self.model.spans.push(Span { bytes, rows, written });
        self.model.spans.push(Span { bytes: entries, rows: None, written: false });
        Ok(())
    }

    /// Adds the flat arrays to the spans, if there are rows that they could run into.
    pub fn span_others(&mut self, footprints: &[Footprint]) -> Result<()> {
        if self.model.spans.is_empty() {
            return Ok(());
        }
        // Whether the original loads each entry rests on the bounds, so those must be beyond doubt.
        // LLVM drops the type tags of the pointers that it hoists, but numbers do not make pointers.
        let stores_numbers = self.writes_in_region().into_iter().all(|write| {
            let ty = self.type_of_access(write);
            ty != Type::Pointer && ty.bytes() > 1 && !self.sweeps.contains_key(&write)
        });
        let is_safe = |pinned: &&Pinned| {
            pinned.stable || stores_numbers && self.function.values[pinned.load].ty == Type::Pointer
        };
        if let Some(pinned) = self.pinned.iter().find(|pinned| !is_safe(pinned)) {
            let message =
                "a store through a row pointer may change a size; load it in front of the nest";
            return Err(Refusal::unsupported(message).at(pinned.load));
        }
        for each in footprints {
            let bytes = each.addresses.clone().ok_or_else(|| {
                Refusal::unsupported(format!(
                    "a subscript of '{}' depends on data, and it may overlap a row; index one flat array instead of row pointers",
                    each.name
                ))
            })?;
            self.model.spans.push(Span { bytes, rows: None, written: each.written });
        }
        if self.model.spans.iter().all(|span| !span.written) {
            self.model.spans.clear();
        }
        Ok(())
    }
}
