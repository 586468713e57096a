//! The memory that rows behind a table of pointers span, for the guard to show apart.

use super::{Footprint, Separator};
use crate::build::survey::Side;
use crate::int::{Cond, Interval, Poly, bounds, function};
use crate::ir::{SiteId, ValueId};
use crate::isl::{Map, Set};
use crate::model::{ArrayId, Reason, Rows, Span, Storage};
use crate::refusal::{Cause, Result};

const POINTER_BYTES: i128 = 8;

impl Separator<'_> {
    /// The rows of `array` and their table. `bytes` is what the nest accesses of each row.
    pub(super) fn span_rows(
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
                let site = self.site_of_load(load).expect("it has an entry");
                if !self.control.is_unconditional(self.graph.sites[site].leader) {
                    return Err(Cause::RowOnData.at(load));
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
