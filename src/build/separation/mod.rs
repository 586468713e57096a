//! The last phase: the requirements that make different cells of the model different memory.

mod spans;

use super::arrays::Cells;
use super::delinearize::degree;
use super::survey::Survey;
use crate::int::{Cond, Interval, Poly, apart, tight_bounds};
use crate::ir::{Kind, Op, Type, ValueId};
use crate::isl::{Set, spend};
use crate::model::{ArrayId, Memory, Model, Node, Reason, Span, Storage};
use crate::refusal::{Cause, Result};
use crate::target::Target;
use std::collections::BTreeSet;
use std::ops::Deref;

/// A data-dependent offset that may be larger says nothing useful about where an access lands.
const LARGEST_TABLE_BYTES: i128 = 1 << 24;

/// Past this many pairs of arrays, the guard sorts them all and compares only neighbours.
const MOST_PAIRS: usize = 100;

/// The most orders of an array's strides that the guard tries.
const MOST_ORDERS: usize = 24;

/// Memory that the nest or its guard touches.
pub struct Footprint {
    pub name: String,
    pub written: bool,
    /// `None` if there is no telling.
    pub addresses: Option<Interval>,
    /// The accesses with their base pointers, for alias analysis; none if it may not be asked.
    accesses: Vec<(ValueId, ValueId)>,
    pub is_array: bool,
}

/// Where rows do not run into each other, with the strides from the outermost to the innermost.
fn rows_fit(strides: &[Poly], lengths: &[Poly]) -> Cond {
    Cond::all(
        (1..strides.len())
            .map(|dim| Cond::at_most(strides[dim].clone() * &lengths[dim], &strides[dim - 1])),
    )
}

struct Separator<'a> {
    survey: &'a Survey<'a>,
    model: &'a mut Model,
    target: &'a Target,
}

impl<'a> Deref for Separator<'a> {
    type Target = Survey<'a>;
    fn deref(&self) -> &Survey<'a> {
        self.survey
    }
}

pub fn separate(survey: &Survey, model: &mut Model, cells: &Cells, target: &Target) -> Result<()> {
    Separator { survey, model, target }.separate_arrays(cells)
}

impl Separator<'_> {
    fn separate_arrays(&mut self, cells: &Cells) -> Result<()> {
        let mut footprints = Vec::new();
        for array in self.model.array_ids() {
            if let Storage::Memory(memory) = self.model.arrays[array].storage.clone() {
                footprints.extend(self.measure(array, memory, cells)?);
            }
        }
        for pinned in self.survey.pinned.iter().filter(|pinned| !pinned.stable || self.sets_errno())
        {
            footprints.push(Footprint {
                name: self.model.params[pinned.param as usize].name.clone(),
                written: false,
                addresses: Some(pinned.bytes_read()),
                accesses: vec![(pinned.load, pinned.base)],
                is_array: false,
            });
        }
        let mut pairs = Vec::new();
        for (position, a) in footprints.iter().enumerate() {
            spend(position)?;
            let others = footprints[..position]
                .iter()
                .filter(|b| (a.written || b.written) && !self.are_distinct(b, a));
            pairs.extend(others.map(|b| (b, a)));
        }
        let is_known = |each: &Footprint| each.addresses.is_some();
        let sorts =
            pairs.len() > MOST_PAIRS && pairs.iter().all(|(a, b)| is_known(a) && is_known(b));
        if !self.model.spans.is_empty() {
            self.span_others(&footprints)?;
        } else if sorts {
            let span = |each: &Footprint| {
                Some(Span {
                    bytes: each.addresses.clone()?,
                    rows: None,
                    written: each.written,
                    steers: false,
                })
            };
            self.model.spans.extend(footprints.iter().filter_map(span));
        }
        pairs.into_iter().filter(|_| !sorts).try_for_each(|(a, b)| self.separate(a, b))?;
        self.list_row_lengths()?;
        self.separate_errno(&footprints)
    }

    fn sets_errno(&self) -> bool {
        let mut values = self.graph.ids().flat_map(|site| self.graph.values(site));
        values.any(|&value| matches!(self.function.values[value].kind, Kind::SetsErrno { .. }))
    }

    fn may_be_errno(&self, access: ValueId) -> bool {
        !matches!(self.type_of_access(access), Type::Float { .. } | Type::Pointer)
            || self.sweeps.contains_key(&access)
    }

    /// Math functions write errno, so nothing that the nest accesses as an integer may be errno.
    fn separate_errno(&mut self, footprints: &[Footprint]) -> Result<()> {
        let is_suspect = |each: &&Footprint| {
            self.sets_errno() && each.accesses.iter().any(|(access, _)| self.may_be_errno(*access))
        };
        for footprint in footprints.iter().filter(is_suspect).collect::<Vec<_>>() {
            let (Some(addresses), true) = (&footprint.addresses, self.target.locates_errno) else {
                return Err(Cause::MayBeErrno(footprint.name.clone()).into());
            };
            let node = self.model.nodes.add(Node::ErrnoAddress);
            let errno = Poly::param(self.model.param(node, Type::Pointer, |_| "&errno".into()));
            let condition = apart(addresses, &Interval { low: errno.clone(), high: errno + 3 });
            self.model.require(condition, Reason::Disjoint(footprint.name.clone(), "errno".into()));
        }
        Ok(())
    }

    fn are_distinct(&self, a: &Footprint, b: &Footprint) -> bool {
        let bases =
            |own: &Footprint| own.accesses.iter().map(|(_, base)| *base).collect::<BTreeSet<_>>();
        let (ours, theirs) = (bases(a), bases(b));
        let distinct =
            |&base: &ValueId| theirs.iter().all(|&other| self.host.distinct_objects(base, other));
        !ours.is_empty() && !theirs.is_empty() && ours.iter().all(distinct)
    }

    fn separate(&mut self, a: &Footprint, b: &Footprint) -> Result<()> {
        let reason = if a.is_array && b.is_array {
            Reason::Disjoint(a.name.clone(), b.name.clone())
        } else {
            Reason::Loaded
        };
        let (Some(first), Some(second)) = (&a.addresses, &b.addresses) else {
            return Err(Cause::MayOverlap(a.name.clone(), b.name.clone()).into());
        };
        self.require_possible(apart(first, second), reason)
    }

    pub fn require_possible(&mut self, condition: Cond, reason: Reason) -> Result<()> {
        let addresses = condition.mentions(&|atom| self.model.is_address(atom));
        if !addresses
            && condition.is_affine()
            && condition.to_isl(0).params().is_disjoint(&self.model.context)?
        {
            return Err(Cause::NeverHolds(reason.to_string()).into());
        }
        self.model.require(condition, reason);
        Ok(())
    }

    /// Finds what the nest accesses of an array, and requires its rows to be apart if it is written.
    fn measure(
        &mut self,
        array: ArrayId,
        mut memory: Memory,
        cells: &Cells,
    ) -> Result<Vec<Footprint>> {
        let uses = self.model.uses(array);
        let (name, rank) = (self.model.arrays[array].name.clone(), self.model.arrays[array].rank);
        let written = uses.iter().any(|(_, access)| access.writes());
        let affine =
            uses.iter().filter(|(_, access)| self.model.nodes[access.cell].pointer.is_none());
        let touched = affine.fold(Set::nothing(rank), |all, (statement, access)| {
            all.union(&self.model.relation(*statement, access).range())
        });
        let mut offsets = Vec::new();
        if !touched.is_empty()? {
            let dims = rank - memory.strides.len()..rank;
            let sides = dims
                .map(|dim| Ok(self.model.abbreviate_ends(tight_bounds(&touched, dim)?)))
                .collect::<Result<Vec<_>>>()?;
            if written {
                self.require_rows(&memory.strides, &sides, &name)?;
            }
            let offset: Poly = memory
                .strides
                .iter()
                .enumerate()
                .map(|(dim, stride)| Poly::iter(dim) * stride)
                .sum();
            // The row condition has made the strides positive.
            let corner =
                |end: fn(&Interval) -> Poly| offset.at(&sides.iter().map(end).collect::<Vec<_>>());
            let range = if written {
                Interval {
                    low: corner(|side| side.low.clone()),
                    high: corner(|side| side.high.clone()),
                }
            } else {
                Interval::of(&offset, &sides)
            };
            let last_byte = self.model.arrays[array].element_bytes - 1;
            offsets.push(Interval {
                low: range.low + &memory.shift,
                high: range.high + &memory.shift + last_byte,
            });
        }
        let own = cells.iter().filter_map(|(side, cell)| {
            Some((*side, cell.as_ref().ok().filter(|(cell, _)| cell.array == array)?))
        });
        if !memory.tables.is_empty() {
            let sides: Vec<_> = own.map(|(side, _)| side).collect();
            if self.sets_errno() && sides.iter().any(|side| self.may_be_errno(side.0)) {
                return Err(Cause::MayBeErrno(name.clone()).into());
            }
            for bytes in offsets {
                let bytes = self.model.abbreviate_ends(bytes);
                for &base in &memory.bases {
                    self.span_rows(base, &memory.tables, &sides, bytes.clone(), written)?;
                }
            }
            return Ok(Vec::new());
        }
        let (mut accesses, mut bounded) = (Vec::new(), true);
        for (side, (cell, affine)) in own {
            let pointer = self.pointer_of(side);
            accesses.extend(
                self.evolution(pointer, self.graph.place(side.0).expect("in the region").site)
                    .base()
                    .map(|base| (side.0, base)),
            );
            if !affine {
                let (low, high) = self.host.offset_range(pointer);
                bounded &= high - low <= LARGEST_TABLE_BYTES;
                offsets
                    .push(Interval { low: low.into(), high: (high + cell.ty.bytes() - 1).into() });
            }
        }
        if uses.is_empty() || offsets.is_empty() {
            return Ok(Vec::new());
        }
        memory.extent = bounded.then(|| self.model.abbreviate_ends(Interval::hull(&offsets)));
        memory.dead = memory.bases.len() == 1
            && accesses.iter().all(|(_, base)| *base == accesses[0].1)
            && self.dies_here(accesses[0].1);
        let footprint = |&base: &u32| Footprint {
            name: self.model.params[base as usize].name.clone(),
            written,
            addresses: memory.extent.clone().map(|extent| Interval {
                low: extent.low + Poly::param(base),
                high: extent.high + Poly::param(base),
            }),
            accesses: if memory.bases.len() == 1 { accesses.clone() } else { Vec::new() },
            is_array: true,
        };
        let footprints = memory.bases.iter().map(footprint).collect();
        self.model.arrays[array].storage = Storage::Memory(memory);
        Ok(footprints)
    }

    /// Strides of one degree, as in a Fortran descriptor, may come in any order.
    fn require_rows(&mut self, strides: &[Poly], sides: &[Interval], name: &str) -> Result<()> {
        let mut orders = vec![(0..strides.len()).collect::<Vec<_>>()];
        let start_of_run = |dim: usize| {
            (0..=dim).rev().take_while(|&own| degree(&strides[own]) == degree(&strides[dim])).last()
        };
        for dim in (1..strides.len()).filter(|&dim| degree(&strides[dim]) > 0) {
            let start = start_of_run(dim).expect("its own run");
            if orders.len() * (dim - start + 1) > MOST_ORDERS {
                break;
            }
            let inserted = |order: &Vec<usize>| {
                (start..=dim)
                    .rev()
                    .map(|position| {
                        let mut order = order.clone();
                        order[position..=dim].rotate_right(1);
                        order
                    })
                    .collect::<Vec<_>>()
            };
            orders = orders.iter().flat_map(inserted).collect();
        }
        // An empty range must not excuse a negative stride.
        let length = |dim: usize| Poly::max([sides[dim].length(), 1.into()]);
        let fits = orders.iter().map(|order| {
            let (strides, lengths): (Vec<_>, Vec<_>) =
                order.iter().map(|&dim| (strides[dim].clone(), length(dim))).unzip();
            rows_fit(&strides, &lengths)
        });
        for part in Cond::any(fits).conjuncts() {
            self.require_possible(part, Reason::InRow(name.into()))?;
        }
        Ok(())
    }

    /// Whether `base` is memory of this function that nothing looks at after the region.
    fn dies_here(&self, base: ValueId) -> bool {
        if self.function.values[base].kind != Kind::Allocate {
            return false;
        }
        let after = self.graph.blocks_after();
        // If the region runs again on the same memory, its fallback may read what this run left.
        let entry = &self.function.blocks[self.graph.region.entry(self.function)];
        let parent = self.function.loops[self.graph.region.nests[0]].parent;
        let fresh = parent.is_some()
            && self.function.values[base]
                .home
                .is_some_and(|(block, _)| self.function.blocks[block].innermost == parent);
        if !fresh && entry.predecessors.iter().any(|block| after.contains(block)) {
            return false;
        }
        let (mut seen, mut pending) = (vec![base], vec![base]);
        while let Some(pointer) = pending.pop() {
            for &user in &self.function.values[pointer].users {
                let value = &self.function.values[user];
                match value.kind {
                    Kind::Free | Kind::Marker | Kind::Pure { op: Op::Compare(_), .. } => {}
                    Kind::Store { .. } if value.operands[0] != pointer => {}
                    Kind::Fill => {}
                    Kind::Load { .. } | Kind::Copy { .. }
                        if value.home.is_some_and(|(block, _)| !after.contains(&block)) =>
                    {
                        if self.graph.place(user).is_some() && self.hoisted(user).is_some() {
                            return false;
                        }
                    }
                    Kind::Pure { op: Op::Other, .. } if value.ty == Type::Pointer => {
                        if !seen.contains(&user) {
                            seen.push(user);
                            pending.push(user);
                        }
                    }
                    _ => return false,
                }
            }
        }
        true
    }
}
