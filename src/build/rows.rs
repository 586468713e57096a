//! Arrays whose rows are reached through tables of pointers, such as `double **` and a vector of
//! vectors. The first subscripts pick the row; the guard shows that the rows lie apart.

use super::delinearize::is_linear;
use super::survey::{Address, Entry, Pinned, Route};
use super::walker::Walker;
use crate::int::{Atom, Cond, Poly};
use crate::ir::{Expr, IntOp, Kind, SiteId, Type, ValueId};
use crate::limits;
use crate::model::Node;
use crate::refusal::{Cause, Result};

/// The host carries a row pointer through a few PHIs at most.
const MOST_PHIS: usize = 3;

impl Walker<'_> {
    fn is_loaded_pointer(&self, value: ValueId) -> bool {
        let own = &self.function.values[value];
        matches!(own.kind, Kind::Load { .. }) && own.ty == Type::Pointer
    }

    /// Whether the nest takes changing entries of the table.
    fn is_table(&self, table: ValueId) -> bool {
        let mut values = self.graph.ids().flat_map(|site| self.graph.values(site));
        values.any(|&own| {
            self.is_loaded_pointer(own)
                && self.base_of(own) == Some(table)
                && !self.is_invariant(own)
        })
    }

    pub fn is_row(&self, base: ValueId) -> bool {
        let table_of = |site: SiteId| self.evolution(self.function.pointer(base)?, site).base();
        let site = self.site_of_load(base).filter(|_| self.is_loaded_pointer(base));
        site.and_then(table_of).is_some_and(|table| self.is_table(table))
    }

    /// An address at an affine offset from a pointer that is loaded from an affine place.
    pub fn locate_in_row(&mut self, pointer: &Expr, site: SiteId) -> Result<Address> {
        // A linked list has no end of tables.
        let row =
            pointer.base().filter(|_| self.open_tables < limits::DEPTH).ok_or(Cause::NotAffine)?;
        self.open_tables += 1;
        let entry = self.entry(row, site, MOST_PHIS);
        self.open_tables -= 1;
        let entry = entry?;
        let offset = self.integer_of(&pointer.without_base(), site)?.poly;
        let offset = self.model.without_addresses(&offset);
        let plain = is_linear(&offset) && !offset.mentions(&|atom| self.model.is_address(atom));
        let base = entry.route.table.clone();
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
            Kind::Load { .. } => {
                let Address { base, offset, entry } = self.locate(value.operands[0], own)??;
                let offset = offset.filter(Poly::is_affine).ok_or(Cause::NotAffine)?;
                let (mut route, mut tables) = (Route { table: base, path: Vec::new() }, Vec::new());
                if let Some(outer) = entry {
                    route = outer.route;
                    tables.extend(outer.loads.iter().map(|(load, _)| *load).chain(outer.tables));
                }
                route.path.push(offset);
                Ok(Entry { loads: vec![(row, route.clone())], route, tables })
            }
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
                        let Route { table, path } = &mut entry.route;
                        for part in path.iter_mut().chain([table]) {
                            *part = part.with(&Atom::Iter(depth - 1), &(counter.clone() - 1));
                        }
                        Cond::less(start, counter).to_isl(depth)
                    }
                }
            };
            arms.push((entry, instances));
        }
        'candidates: for (Entry { route, .. }, _) in &arms {
            for (Entry { route: own, .. }, instances) in &arms {
                let gaps = route.path.iter().zip(&own.path).map(|(a, b)| Cond::zero(a.clone() - b));
                if (&own.table, own.path.len()) != (&route.table, route.path.len())
                    || !instances.is_subset(&Cond::all(gaps).to_isl(depth))?
                {
                    continue 'candidates;
                }
            }
            let loads = arms.iter().flat_map(|(arm, _)| arm.loads.clone()).collect();
            let tables = arms.iter().flat_map(|(arm, _)| arm.tables.clone()).collect();
            return Ok(Entry { route: route.clone(), loads, tables });
        }
        Err(Cause::NotAffine.into())
    }

    /// The parameter for a number that a check loads from a table of rows. It is that of the first
    /// row, and the guard shows that the others have the same.
    pub fn row_length(&mut self, load: ValueId, site: SiteId) -> Result<u32> {
        if let Some(param) = self.hoisted(load) {
            return Ok(param);
        }
        let base = self.base_of(load).filter(|&base| self.in_check && self.is_table(base));
        let (Some(base), Some(Ok(Address { base: table, offset: Some(offset), entry: None }))) =
            (base, self.addresses.get(&(load, false)).cloned())
        else {
            return Err(Cause::NotAffine.into());
        };
        let Some(&Atom::Param(index)) = table.as_atom() else {
            return Err(Cause::NotAffine.into());
        };
        let is_plain =
            self.function.values[load].ty == Type::INDEX && !self.picks.contains_key(&load);
        if !(is_plain && offset.is_affine() && self.is_never_written(load, base)) {
            return Err(Cause::NotAffine.into());
        }
        let loops = self.graph.sites[site].loops.iter().enumerate().rev();
        let first = loops.fold(offset, |offset, (depth, own)| {
            offset.with(&Atom::Iter(depth), &self.control.starts[own])
        });
        let parts = [Node::Param(index), Node::Index(first.clone(), Type::INDEX)];
        let parts = parts.map(|part| self.model.nodes.add(part)).to_vec();
        let pointer = self.model.nodes.add(Node::Int(IntOp::Add, Type::Pointer, parts));
        let node = self.model.nodes.add(Node::Fetch(load, pointer));
        let name = format!("length({})", self.model.params[index as usize].name);
        let param = self.model.param(node, Type::INDEX, |_| name);
        if !self.secure(load, site, param)? {
            return Err(Cause::NotAffine.into());
        }
        let (address, bytes) = (table + first, Type::INDEX.bytes());
        self.pinned.push(Pinned { load, base, param, address, bytes, stable: true, late: false });
        Ok(param)
    }
}
