//! Scratch arrays, of which each lane has a copy.
//!
//! The guard *rehearses* the addresses of one iteration, which are those of all, and marks each cell.
//! A cell that is read before it is written would carry a value between iterations, and sends the call
//! to the original. Cells that are only read are copied in, and the last lane's written ones out.

use super::walk::{Mode, Walk};
use super::writer::{Key, Scratch, Writer, scalar};
use crate::int::{Cond, Poly};
use crate::ir::{BlockId, Comparison, IntOp, LoopId, Type, ValueId};
use crate::lanes::{Node, Role};
use crate::lower::{Address, Base, Logic, LoopKind, Rvalue, Shape, Step, Temp};
use crate::model::Reason;
use std::collections::BTreeMap;

const MARK: Type = Type::Int(8);
const WRITTEN: i128 = 1;
const READ_FIRST: i128 = 2;
/// The most neighbouring cells that are marked at once.
const LONGEST_RUN: u32 = 32;
/// A loop that no lane enters may have any bound. The rehearsal gives up on it after this.
const MOST_REPEATS: i128 = 1 << 20;

/// Cells at constant distances from one address, each with the marks that a block gives it.
type Family = BTreeMap<i128, i128>;

/// The runs of neighbouring cells whose marks have this bit, each as its first cell and its length.
fn runs(family: &Family, bit: i128) -> Vec<(i128, u32)> {
    let mut runs = Vec::<(i128, u32)>::new();
    for (&cell, _) in family.iter().filter(|(_, marks)| **marks & bit != 0) {
        match runs.last_mut() {
            Some((first, length))
                if *first + i128::from(*length) == cell && *length < LONGEST_RUN =>
            {
                *length += 1
            }
            _ => runs.push((cell, 1)),
        }
    }
    runs
}

impl Writer<'_> {
    /// The address of all lanes' copies, if the access is to a scratch array.
    pub fn widened_cell(&mut self, position: usize) -> Option<Address> {
        let Scratch { low, start, bytes, .. } =
            self.scratch.get(&self.plan.body.group_of[position])?.clone();
        let offset = &self.plan.body.accesses[position].offset;
        self.take_terms(offset);
        let offset = (offset.clone() - low) * i128::from(self.walk.lanes) + start;
        let class = (self.plan.body.groups.len() + 1 + self.plan.body.group_of[position]) as u32;
        let align = (bytes * i128::from(self.walk.lanes)).min(crate::target::LINE_BYTES) as u32;
        Some(Address { class, align, ..self.own_address(Base::Heap, offset, bytes) })
    }

    fn mark_at(&self, scratch: &Scratch, cell: Poly) -> Address {
        self.own_address(Base::Heap, cell + &scratch.marks, 1)
    }

    /// Gives `bit` to the cells of a run. A read counts only for a cell that has no mark yet.
    fn mark(&mut self, scratch: &Scratch, first: Poly, lanes: u32, bit: i128, is_sure: bool) {
        let var = self.new_var();
        let cell = self.index(first);
        self.take(var, cell);
        if !is_sure {
            let inside = Cond::all([
                Cond::at_most(0, Poly::var(var)),
                Cond::at_most(Poly::var(var), scratch.cells.clone() - i128::from(lanes)),
            ]);
            let inside = self.define(Rvalue::Test(inside), scalar(Type::BOOL));
            self.push(Step::Demand(inside, Reason::WrittenFirst));
        }
        let (address, shape) = (self.mark_at(scratch, Poly::var(var)), Shape { ty: MARK, lanes });
        let (old, marks) = (self.load(address.clone(), shape), self.constant(bit, shape));
        let new = if bit == READ_FIRST {
            let none = self.constant(0, shape);
            let is_new = self.compare(Comparison::Equal, old, none);
            self.select(is_new, marks, old)
        } else {
            self.logic(Logic::Or, old, marks)
        };
        self.store(address, new);
    }

    /// A fill or a copy is marked on its own, so that what follows it finds its cells written.
    pub fn mark_cells(&mut self, block: BlockId) {
        let (body, slice) = (&self.plan.body, &self.plan.split.lanes);
        let values = &body.forms.flow.function.blocks[block].values;
        let values =
            Vec::from_iter(values.iter().copied().filter(|own| slice.values.contains(own)));
        let sweeps =
            |&own: &ValueId| body.accesses_of(own).any(|at| body.accesses[at].sweep.is_some());
        for together in values.chunk_by(|first, second| !sweeps(first) && !sweeps(second)) {
            self.mark_together(block, together);
        }
    }

    /// Reads come before the writes of other families, which can only make the guard fail.
    fn mark_together(&mut self, block: BlockId, values: &[ValueId]) {
        let body = &self.plan.body;
        let masks = body.variance.spread.masks(&body.forms.flow, block);
        let mut families = BTreeMap::<(usize, Poly, Option<u32>), (usize, Family)>::new();
        for &value in values {
            for position in body.accesses_of(value) {
                let (Role::Scratch { gate }, access) =
                    (body.role(position), &body.accesses[position])
                else {
                    continue;
                };
                let key = (body.group_of[position], access.offset.without_constant(), access.sweep);
                let (first, family) = families.entry(key).or_insert((position, Family::new()));
                let distance = access.offset.constant() - body.accesses[*first].offset.constant();
                let marks = family.entry(distance / access.bytes()).or_default();
                // What only some lanes do is safe only on a cell that all have written.
                let is_partial = masks.first() != gate.as_ref();
                *marks |=
                    if *marks == 0 && (is_partial || !access.writes) { READ_FIRST } else { 0 };
                *marks |= if is_partial || access.writes { WRITTEN } else { 0 };
            }
        }
        for bit in [READ_FIRST, WRITTEN] {
            for ((group, ..), (position, family)) in &families {
                let (scratch, offset) =
                    (self.scratch[group].clone(), &body.accesses[*position].offset);
                for (distance, length) in runs(family, bit) {
                    self.sweep(*position, |own| {
                        own.take_terms(offset);
                        let first = (offset.clone() - &scratch.low).floor(scratch.bytes) + distance;
                        own.mark(&scratch, first, length, bit, masks.is_empty());
                    });
                }
            }
        }
    }

    pub fn limit_rehearsal(&mut self, of: LoopId) {
        let (flow, spread) = (&self.plan.body.forms.flow, &self.plan.body.variance.spread);
        if matches!(self.walk.mode, Mode::Rehearse)
            && !spread.masks(flow, flow.header(of)).is_empty()
        {
            let is_short = Cond::less(Poly::var(self.counter(of)), MOST_REPEATS);
            let is_short = self.define(Rvalue::Test(is_short), scalar(Type::BOOL));
            self.push(Step::Demand(is_short, Reason::WrittenFirst));
        }
    }

    fn for_each_cell(
        &mut self,
        scratch: &Scratch,
        kind: LoopKind,
        write: impl FnOnce(&mut Self, Poly, Address),
    ) {
        let var = self.new_var();
        let body =
            self.body(|own| write(own, Poly::var(var), own.mark_at(scratch, Poly::var(var))));
        self.push(Step::For {
            var,
            first: 0.into(),
            last: scratch.cells.clone() - 1,
            step: 1,
            kind,
            body,
        });
    }

    /// Returns for each group a parameter with the greatest of its marks.
    pub fn rehearse(&mut self) -> BTreeMap<usize, Poly> {
        let (plan, plain) = (self.plan, LoopKind::Inner { parallel: false });
        for scratch in self.scratch.clone().values() {
            self.for_each_cell(scratch, plain.clone(), |own, _, mark| {
                let none = own.constant(0, scalar(MARK));
                own.store(mark, none);
            });
        }
        self.walk = Walk::new(&plan.rehearsal, Mode::Rehearse, 1);
        self.push(Step::Assign(self.counter(plan.body.forms.flow.root), 0.into()));
        self.iteration(plan.body.forms.flow.root);
        let mut greatest = BTreeMap::new();
        for (group, scratch) in self.scratch.clone() {
            let (key, none) = (self.new_key(), self.constant(0, scalar(MARK)));
            self.set(key, none);
            self.for_each_cell(&scratch, plain.clone(), |own, _, mark| {
                let operands = [own.get(key, scalar(MARK)), own.load(mark, scalar(MARK))];
                let greater = own.int(IntOp::Max { signed: false }, MARK, &operands);
                own.set(key, greater);
            });
            let found = self.get(key, scalar(MARK));
            let found = self.own_parameter(found);
            // Where no lane passes a gate, the source reads nothing.
            let has_gate = matches!(plan.body.groups[group].role, Role::Scratch { gate: Some(_) });
            let condition = Cond::at_most(&found, if has_gate { WRITTEN } else { READ_FIRST });
            self.push(Step::Require { condition, bits: 64, reason: Reason::WrittenFirst });
            greatest.insert(group, found);
        }
        greatest
    }

    /// Runs `write` on the program's cell and the first lane's copy, for each cell with these marks.
    fn for_marked(
        &mut self,
        group: usize,
        marks: i128,
        write: impl FnOnce(&mut Self, Address, Address),
    ) {
        let (scratch, body) = (self.scratch[&group].clone(), &self.plan.body);
        let lanes = i128::from(self.plan.estimate.stretches[0].lanes);
        let base = Base::Pointer(body.accesses[body.groups[group].members[0]].origin.clone());
        self.for_each_cell(&scratch, LoopKind::Final, |own, cell, mark| {
            let operands = [own.load(mark, scalar(MARK)), own.constant(marks, scalar(MARK))];
            let has_them = own.compare(Comparison::Equal, operands[0], operands[1]);
            let offset = cell.clone() * scratch.bytes + &scratch.low;
            let theirs = Address {
                base,
                offset,
                bytes: scratch.bytes,
                align: 1,
                class: group as u32,
                independent: false,
            };
            let ours = own.own_address(
                Base::Heap,
                cell * (scratch.bytes * lanes) + &scratch.start,
                scratch.bytes,
            );
            let class = (body.groups.len() + 1 + group) as u32;
            own.when(has_them, |own| write(own, theirs, Address { class, ..ours }));
        });
    }

    pub fn copy_scratch_in(&mut self, greatest: &BTreeMap<usize, Poly>) {
        for (&group, marks) in greatest {
            let none = self.index(-1);
            self.set(Key::LastLane(group), none);
            let any =
                self.define(Rvalue::Test(Cond::at_most(READ_FIRST, marks)), scalar(Type::BOOL));
            self.when(any, |own| {
                own.for_marked(group, READ_FIRST, |own, theirs, ours| {
                    let value = own.load(theirs, scalar(Type::Int(8 * ours.bytes as u32)));
                    let copies = own.spread(value, own.plan.estimate.stretches[0].lanes);
                    own.store(ours, copies);
                })
            });
        }
    }

    pub fn copy_scratch_out(&mut self) {
        for group in Vec::from_iter(self.scratch.keys().copied()) {
            let (var, last) = (self.new_var(), self.get(Key::LastLane(group), scalar(Type::INDEX)));
            self.take(var, last);
            let has_run =
                self.define(Rvalue::Test(Cond::at_most(0, Poly::var(var))), scalar(Type::BOOL));
            self.when(has_run, |own| {
                own.for_marked(group, WRITTEN, |own, theirs, ours| {
                    let (offset, ty) = (
                        Poly::var(var) * ours.bytes + &ours.offset,
                        Type::Int(8 * ours.bytes as u32),
                    );
                    let value = own.load(Address { offset, ..ours }, scalar(ty));
                    own.store(theirs, value);
                })
            });
        }
    }

    /// Notes the last lane to use the scratch arrays behind `gate`; with `None`, those without one.
    pub fn note_last_lane(&mut self, gate: Option<Node>, last: impl Fn(&mut Self) -> Temp) {
        for (group, _) in
            self.plan.body.scratch_groups().filter(|(_, own)| own.role == Role::Scratch { gate })
        {
            let lane = last(self);
            self.set(Key::LastLane(group), lane);
        }
    }

    pub fn pass_gate(&mut self, node: Node, mask: Temp) {
        self.note_last_lane(Some(node), |own| {
            // A lane that repeats the first has its number.
            let operands = [own.lane_numbers(), own.index(0)];
            let numbers = own.select(mask, operands[0], operands[1]);
            own.define(Rvalue::Greatest(numbers), scalar(Type::INDEX))
        });
    }
}
