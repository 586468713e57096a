//! Arrays whose rows are reached through a table of pointers, such as `double **` and a vector of
//! vectors. The first subscript picks the row; the guard shows that the rows lie apart.

use super::delinearize::is_linear;
use super::survey::{Address, Entry};
use super::walker::Walker;
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Expr, Kind, SiteId, Type, ValueId};
use crate::refusal::{Cause, Result};

/// The host carries a row pointer through a few PHIs at most.
const MOST_PHIS: usize = 3;
/// A table, and a second one to find that the first is itself a row. A linked list has no end of them.
const MOST_TABLES: usize = 2;

impl Walker<'_> {
    /// Whether `base` is loaded from a table of which the nest takes changing entries.
    pub fn is_row(&mut self, base: ValueId) -> bool {
        let is_loaded = |value: &ValueId| {
            let own = &self.function.values[*value];
            matches!(own.kind, Kind::Load { .. }) && own.ty == Type::Pointer
        };
        let table_of = |site: SiteId| self.evolution(self.function.pointer(base)?, site).base();
        let Some(table) = self.site_of_load(base).filter(|_| is_loaded(&base)).and_then(table_of)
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
            pointer.base().filter(|_| self.open_tables < MOST_TABLES).ok_or(Cause::NotAffine)?;
        self.open_tables += 1;
        let entry = self.entry(row, site, MOST_PHIS);
        self.open_tables -= 1;
        let entry = entry?;
        let offset = self.integer_of(&pointer.without_base(), site)?.poly;
        let offset = self.model.without_addresses(&offset);
        let plain = is_linear(&offset) && !offset.mentions(&|atom| self.model.is_address(atom));
        let base = entry.table.clone();
        let address = Address { base, offset: Some(offset), entry: Some(entry) };
        plain.then_some(address).ok_or(Cause::NotAffine.into())
    }

    /// The entry that `row` equals at `site`. The guard shows that the nest writes no entry.
    fn entry(&mut self, row: ValueId, site: SiteId, phis: usize) -> Result<Entry> {
        let own = self.site_of_load(row).ok_or(Cause::NotAffine)?;
        let value = &self.function.values[row];

        match value.kind {
            _ if !self.is_reached(own)
                || self.graph.common_depth(own, site) < self.graph.depth(own) =>
            {
                Err(Cause::NotAffine.into())
            }
            Kind::Load { .. } => match self.locate(value.operands[0], own)?? {
                Address { base, offset: Some(offset), entry: None }
                    if matches!(base.as_atom(), Some(Atom::Param(_))) && offset.is_affine() =>
                {
                    Ok(Entry { table: base, loads: vec![(row, offset.clone())], offset })
                }
                _ => Err(Cause::NotAffine.into()),
            },
            Kind::Phi(_) if phis > 0 => self.carried_entry(row, own, phis - 1),
            _ => Err(Cause::NotAffine.into()),
        }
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
        Err(Cause::NotAffine.into())
    }
}
