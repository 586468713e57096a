//! Arrays whose rows are reached through a table of pointers, such as `double **` and a vector of
//! vectors. The first subscript picks the row; the guard shows that the rows lie apart.

use super::addresses::{Address, Side};
use super::builder::Builder;
use super::delinearize::is_linear;

use super::integers::not_affine;
use super::separation::Footprint;
use super::{ArrayId, Reason, Storage};
use crate::int::{Atom, Cond, Interval, Poly, bounds, function, gcd};
use crate::ir::{Expr, Graph, Kind, SiteId, Type, ValueId};
use crate::isl::{Map, Set};
use crate::refusal::{Refusal, Result};

const POINTER_BYTES: i128 = 8;
/// The host carries a row pointer through a few PHIs at most.
const MOST_PHIS: usize = 3;
/// A table, and a second one to find that the first is itself a row. A linked list has no end of them.
const MOST_TABLES: usize = 2;

/// The pointer to row `r` lies `shift + r * stride` bytes into the table.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub shift: i128,
    pub stride: i128,
}

/// Where an access finds its row.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The pointer parameter of the table.
    pub table: Poly,
    /// In bytes, from the start of the table.
    pub offset: Poly,
    /// The loads that the pointer can come from, each with its own offset.
    pub loads: Vec<(ValueId, Poly)>,
}

/// Memory that must share no byte with any other span, if either is written.
#[derive(Clone)]
pub struct Span {
    /// Addresses; for rows, offsets from each row's pointer.
    pub bytes: Interval,
    pub rows: Option<Rows>,
    pub written: bool,
    /// The original's bounds or its choice of rows depend on these bytes.
    pub steers: bool,
}

/// Consecutive entries of a table.
#[derive(Clone)]
pub struct Rows {
    /// The pointer parameter.
    pub table: u32,
    /// The offset of the first entry.
    pub first: Poly,
    pub stride: i128,
    pub count: Poly,
    /// From the offset of an entry to each time at which the original loads it.
    pub loads: Map,
}

impl Table {
    /// The widest spacing that all `entries` fit.
    pub fn of<'e>(entries: impl Iterator<Item = &'e Entry>) -> Option<Self> {
        let offsets: Vec<_> = entries
            .flat_map(|entry| entry.loads.iter().map(|(_, own)| own).chain([&entry.offset]))
            .collect();
        let first = offsets.first()?.constant();
        let spacing = |stride, offset: &&Poly| gcd(stride, ((*offset).clone() - first).content());
        let stride = offsets.iter().fold(0, spacing).max(1);
        Some(Self { shift: first.rem_euclid(stride), stride })
    }

    pub fn row(&self, offset: &Poly) -> Poly {
        (offset.clone() - self.shift).floor(self.stride)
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
    /// Whether `base` is loaded from a table of which the nest takes changing entries.
    pub fn is_row(&mut self, base: ValueId) -> bool {
        let is_loaded = |value: &ValueId| {
            let own = &self.function.values[*value];
            matches!(own.kind, Kind::Load { .. }) && own.ty == Type::Pointer
        };
        let table_of = |site: SiteId| self.evolution(self.function.pointer(base)?, site).base();
        let Some(table) = self.site_of_row(base).filter(|_| is_loaded(&base)).and_then(table_of)
        else {
            return false;
        };
        let values = self.graph.ids().flat_map(|site| self.graph.values(site)).copied();
        let entries: Vec<_> =
            values.filter(|own| is_loaded(own) && self.base_of(*own) == Some(table)).collect();
        entries.into_iter().any(|load| !self.is_invariant(load))
    }

    /// An address at an affine offset from a pointer that is loaded from an affine place.
    pub fn locate_in_row(&mut self, pointer: &Expr, site: SiteId) -> Result<Address> {
        let row =
            pointer.base().filter(|_| self.open_tables < MOST_TABLES).ok_or_else(not_affine)?;
        self.open_tables += 1;
        let entry = self.entry(row, site, MOST_PHIS);
        self.open_tables -= 1;
        let entry = entry?;
        let offset = self.integer_of(&pointer.without_base(), site)?.poly;
        let offset = self.without_addresses(&offset);
        let plain = is_linear(&offset) && !offset.mentions(&|atom| self.model.is_address(atom));
        let base = entry.table.clone();
        let address = Address { base, offset: Some(offset), entry: Some(entry) };
        plain.then_some(address).ok_or_else(not_affine)
    }

    /// The entry that `row` equals at `site`. The guard shows that the nest writes no entry.
    fn entry(&mut self, row: ValueId, site: SiteId, phis: usize) -> Result<Entry> {
        let own = self.site_of_row(row).ok_or_else(not_affine)?;
        let value = &self.function.values[row];

        match value.kind {
            _ if !self.is_reached(own)
                || self.graph.common_depth(own, site) < self.graph.depth(own) =>
            {
                Err(not_affine())
            }
            Kind::Load { .. } => match self.locate(value.operands[0], own)?? {
                Address { base, offset: Some(offset), entry: None }
                    if matches!(base.as_atom(), Some(Atom::Param(_))) && offset.is_affine() =>
                {
                    Ok(Entry { table: base, loads: vec![(row, offset.clone())], offset })
                }
                _ => Err(not_affine()),
            },
            Kind::Phi(_) if phis > 0 => self.carried_entry(row, own, phis - 1),
            _ => Err(not_affine()),
        }
    }

    /// A load counts as part of the region if it is the last to touch memory on the way there.
    fn site_of_row(&self, row: ValueId) -> Option<SiteId> {
        if let Some(place) = self.graph.place(row) {
            return Some(place.site);
        }
        let (function, region) = (self.function, self.graph.region);
        let (block, position) = function.values[row].home?;
        let is_quiet = |value: &ValueId| {
            let kind = &function.values[*value].kind;
            matches!(kind, Kind::Pure { .. } | Kind::Load { .. } | Kind::Terminator)
        };
        let mut ways_in = function.blocks[region.entry(function)].predecessors.iter();
        let leads_in =
            ways_in.all(|&from| from == block || function.contains(region.nests[0], from));
        (leads_in && function.blocks[block].values[position..].iter().all(is_quiet))
            .then_some(Graph::ENTRY)
    }

    /// The one entry that a PHI equals on each of its edges.
    fn carried_entry(&mut self, phi: ValueId, site: SiteId, phis: usize) -> Result<Entry> {
        let depth = self.graph.depth(site);
        let mut arms = Vec::new();
        for (from, operand) in self.graph.incoming(phi) {
            let mut entry = self.entry(operand, site, phis)?;
            let instances = match self.graph.headed_by(site) {
                None => self.arrival(from, site)?,
                Some(own) => {
                    let (counter, start) = (Poly::iter(depth - 1), &self.control.starts[&own]);
                    if from < site {
                        Cond::zero(counter - start).to_isl(depth)
                    } else {
                        let before = counter.clone() - 1;
                        entry.offset = entry.offset.with(&Atom::Iter(depth - 1), &before);
                        Cond::less(start, counter).to_isl(depth)
                    }
                }
            };
            arms.push((entry, instances));
        }
        'candidates: for (candidate, _) in &arms {
            for (arm, instances) in &arms {
                let agree = Cond::zero(candidate.offset.clone() - &arm.offset).to_isl(depth);
                if arm.table != candidate.table || !instances.is_subset(&agree)? {
                    continue 'candidates;
                }
            }
            let loads = arms.iter().flat_map(|(arm, _)| arm.loads.clone()).collect();
            return Ok(Entry { loads, ..candidate.clone() });
        }
        Err(not_affine())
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
        let (mut loaded, mut loads) = (Set::nothing(1), Vec::new());
        for side in sides {
            let entry = self.addresses[side].clone()?.entry.expect("an access to a row");
            for (load, offset) in entry.loads {
                let site = self.site_of_row(load).expect("it has an entry");
                if !self.control.is_unconditional(self.graph.sites[site].leader) {
                    let message =
                        "a row pointer is loaded only for some data; load it in front of the test";
                    return Err(Refusal::unsupported(message).at(load));
                }
                let row = function(self.graph.depth(site), [&table.row(&offset)]);
                loaded = loaded.union(&self.domain(site).apply(&row)).coalesce();
                let entry =
                    function(self.graph.depth(site), [&offset]).intersect_domain(self.domain(site));
                loads.push(entry.reverse().apply_range(&self.time_of(load, site)));
            }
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
        let loads = loads.into_iter().reduce(|all, more| all.union(&more)).expect("an access");
        let rows = Some(Rows { table: base, first, stride: table.stride, count, loads });
        self.model.spans.push(Span { bytes, rows, written, steers: false });
        self.model.spans.push(Span { bytes: entries, rows: None, written: false, steers: written });
        Ok(())
    }

    /// From the instances of an instruction at `site` to their time in the original order.
    fn time_of(&self, value: ValueId, site: SiteId) -> Map {
        let position = |site: SiteId| Poly::from(site.index() as i128);
        let headers = self.graph.sites[site].loops.iter().filter_map(|&own| self.graph.header(own));
        let mut time: Vec<_> = headers
            .enumerate()
            .flat_map(|(depth, header)| [position(header), Poly::iter(depth)])
            .collect();
        time.extend([
            position(site),
            (self.graph.place(value).map_or(0, |place| place.step) as i128).into(),
        ]);
        // A header stands for its loop at one level and for itself at the next, where it comes first.
        let deepest = self.graph.ids().map(|each| self.graph.depth(each)).max().unwrap_or(0);
        time.resize(2 * deepest + 2, Poly::default());
        function(self.graph.depth(site), &time)
    }

    /// Adds the flat arrays to the spans, if there are rows that they could run into.
    pub fn span_others(&mut self, footprints: &[Footprint]) -> Result<()> {
        if self.model.spans.is_empty() {
            return Ok(());
        }
        for each in footprints {
            let bytes = each.addresses.clone().ok_or_else(|| {
                Refusal::unsupported(format!(
                    "a subscript of '{}' depends on data, and it may overlap a row; index one flat array instead of row pointers",
                    each.name
                ))
            })?;
            self.model.spans.push(Span {
                bytes,
                rows: None,
                written: each.written,
                steers: !each.is_array,
            });
        }
        if self.pinned.iter().all(|pinned| pinned.stable) {
            self.model.spans.iter_mut().for_each(|span| span.steers = false);
        }
        if self.model.spans.iter().all(|span| !span.written) {
            self.model.spans.clear();
        }
        Ok(())
    }
}
