//! The memory that rows behind tables of pointers span, for the guard to show apart.

use super::{Footprint, Separator};
use crate::build::survey::{Entry, Side};
use crate::int::{Atom, Cond, Interval, Poly, bounds, function};
use crate::ir::{SiteId, ValueId};
use crate::isl::{Map, Set};
use crate::model::{Entries, Reason, RowLength, Rows, Span, Table};
use crate::refusal::{Cause, Result};

const POINTER_BYTES: i128 = 8;

/// Where a pointer parameter, or a choice between two, is the parameter `base`.
fn equals(pointer: &Poly, base: u32) -> Cond {
    match pointer.as_atom() {
        Some(Atom::Select(select)) => Cond::any([
            Cond::all([select.0.clone(), equals(&select.1, base)]),
            Cond::all([!select.0.clone(), equals(&select.2, base)]),
        ]),
        _ => (*pointer == Poly::param(base)).into(),
    }
}

impl Separator<'_> {
    /// The rows behind the table `base`, and the tables. `bytes` is what the nest accesses of each row.
    pub(super) fn span_rows(
        &mut self,
        base: u32,
        tables: &[Table],
        sides: &[Side],
        bytes: Interval,
        written: bool,
    ) -> Result<()> {
        let (mut loaded, mut loads) = (Set::nothing(tables.len()), Vec::new());
        for side in sides {
            let entry = self.addresses[side].clone()?.entry.expect("an access to a row");
            self.require_lasting(&entry)?;
            for (load, route) in entry.loads {
                let site = self.site_of_load(load).expect("it has an entry");
                if !self.control.is_unconditional(self.graph.sites[site].leader) {
                    return Err(Cause::RowOnData.at(load));
                }
                let depth = self.graph.depth(site);
                let domain = self.domain(site).intersect(&equals(&route.table, base).to_isl(depth));
                let row: Vec<_> =
                    tables.iter().zip(&route.path).map(|(own, bytes)| own.row(bytes)).collect();
                loaded = loaded.union(&domain.apply(&function(depth, &row))).coalesce();
                loads.push(self.times_of(load, site, &domain, &route.path));
            }
        }
        // The guard reads only entries that the original reads too.
        let ranges =
            (0..tables.len()).map(|dim| bounds(&loaded, dim)).collect::<Result<Vec<_>>>()?;
        let between = ranges.iter().enumerate().flat_map(|(dim, Interval { low, high })| {
            [Cond::at_most(low, Poly::iter(dim)), Cond::at_most(Poly::iter(dim), high)]
        });
        let skipping =
            Cond::all(between).to_isl(tables.len()).subtract(&loaded).params().coalesce();
        // Without a row, it has no reason to read the tables on the way to one either.
        let idle = if tables.len() > 1 { loaded.params().complement() } else { skipping.clone() };
        let whole = skipping.union(&idle).complement().gist(&self.model.context).coalesce();
        self.require_possible(Cond::from_isl(&whole)?, Reason::Loaded)?;

        let loads = loads.into_iter().reduce(|all, more| all.union(&more)).expect("an access");
        let mut rows = Rows { table: base, levels: Vec::new(), count: 1.into(), loads };
        let mut spans = Vec::new();
        for (table, range) in tables.iter().zip(ranges) {
            let range = self.model.abbreviate_ends(range);
            let count = self.model.abbreviate(Poly::max([range.length(), 0.into()]));
            let (first, last) = (table.offset(range.low), table.offset(range.high));
            let outer = (!rows.levels.is_empty()).then(|| rows.clone());
            let origin = if outer.is_none() { Poly::param(base) } else { 0.into() };
            let bytes = Interval {
                low: origin.clone() + &first,
                high: origin + last + (POINTER_BYTES - 1),
            };
            spans.push(Span { bytes, rows: outer, written: false, steers: written });
            rows.count = self.model.abbreviate(rows.count * &count);
            rows.levels.push(Entries { first, stride: table.stride, count });
        }
        self.model.spans.push(Span { bytes, rows: Some(rows), written, steers: false });
        self.model.spans.extend(spans);
        Ok(())
    }

    /// The guard follows the entries of an outer table before it has shown anything apart. So no
    /// store may be able to change them, or a size that says which of them exist.
    fn require_lasting(&self, entry: &Entry) -> Result<()> {
        let lasts = |&&load: &&ValueId| {
            let base = self
                .site_of_load(load)
                .and_then(|site| self.evolution(self.pointer_of((load, false)), site).base());
            base.is_some_and(|base| self.is_never_written(load, base))
                && self.pinned.iter().all(|pinned| pinned.stable)
        };
        entry
            .tables
            .iter()
            .find(|load| !lasts(load))
            .map_or(Ok(()), |&load| Err(Cause::TablesMayChange.at(load)))
    }

    pub(super) fn list_row_lengths(&mut self) -> Result<()> {
        let survey = self.survey;
        for pinned in survey.pinned.iter().filter(|pinned| !survey.is_invariant(pinned.load)) {
            // The guard goes through the lengths first, so no store may change how many there are.
            if survey.pinned.iter().any(|other| !other.stable) {
                return Err(Cause::LoadSometimes.at(pinned.load));
            }
            let address = survey.addresses[&(pinned.load, false)].clone()?;
            let site = survey.graph.place(pinned.load).expect("in the region").site;
            let loads =
                self.times_of(pinned.load, site, survey.domain(site), address.offset.as_slice());
            self.model.row_lengths.push(RowLength {
                length: pinned.param,
                table: address.bases()[0],
                loads,
            });
        }
        Ok(())
    }

    /// From the offsets that a load has in `domain` to the times at which it has them.
    fn times_of(&self, load: ValueId, site: SiteId, domain: &Set, path: &[Poly]) -> Map {
        let offsets = function(self.graph.depth(site), path).intersect_domain(domain);
        offsets.reverse().apply_range(&self.time_of(load, site))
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

    /// Adds the flat arrays to the spans of the rows, which they could run into.
    pub(super) fn span_others(&mut self, footprints: &[Footprint]) -> Result<()> {
        for each in footprints {
            let bytes =
                each.addresses.clone().ok_or_else(|| Cause::MayOverlapRow(each.name.clone()))?;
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
