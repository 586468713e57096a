//! Loads and stores in lanes. An inactive lane touches nothing of the program's.

use super::walk::Mode;
use super::writer::{Key, Writer, scalar};
use crate::int::{Atom, Poly};
use crate::ir::{IntOp, Kind, LoopId, Type, ValueId};
use crate::lanes::{Role, Symbol, atoms};
use crate::lower::{Address, Base, Rvalue, Shape, Step, Temp};

/// How the lanes' cells lie.
enum Cells {
    /// All lanes use one.
    Same(Address),
    /// Side by side from this address on, the last lane first if reversed.
    Row {
        address: Address,
        is_reversed: bool,
    },
    Each(Vec<Address>),
}

impl Writer<'_> {
    /// Gives the polynomial's symbols other than counters their values.
    pub fn take_terms(&mut self, poly: &Poly) {
        for var in atoms(poly, true) {
            if let Symbol::Term(expr, _) = self.plan.body.forms.symbol(var) {
                let value = self.expr(&expr, Self::value);
                self.take(var, value);
            }
        }
    }

    fn at(&self, position: usize, base: Base, offset: Poly) -> Address {
        let (access, class) =
            (&self.plan.body.accesses[position], self.plan.body.group_of[position] as u32);
        Address {
            base,
            offset,
            bytes: access.bytes(),
            align: access.align,
            class,
            independent: false,
        }
    }

    /// The address in the first lane.
    pub fn address(&mut self, position: usize) -> Address {
        let access = &self.plan.body.accesses[position];
        self.take_terms(&access.offset);
        let base = match access.origin.as_atom() {
            Some(Atom::Param(_)) => Base::Pointer(access.origin.clone()),
            _ => Base::Computed(self.value(access.base)),
        };
        self.at(position, base, access.offset.clone())
    }

    fn pointer(&mut self, address: Address) -> Temp {
        self.define(Rvalue::Pointer(address), scalar(Type::Pointer))
    }

    /// Inactive lanes go to a cell on the stack, so that there is no branch.
    fn each(&mut self, position: usize, mut pointers: Temp) -> Cells {
        pointers = self.spread(pointers, self.walk.lanes);
        let mut align = self.plan.body.accesses[position].align;
        if let Some(mask) = self.walk.mask {
            let area = self.area(None);
            let spare = self.pointer(self.own_address(area, 0.into(), 8));
            (pointers, align) = (self.select(mask, pointers, spare), align.min(8));
        }
        let lanes = self.walk.lanes;
        let one = |lane| {
            let pointer = self.lane_of(pointers, lane);
            Address { align, ..self.at(position, Base::Computed(pointer), 0.into()) }
        };
        Cells::Each((0..lanes).map(one).collect())
    }

    fn cells(&mut self, position: usize) -> Cells {
        let (body, lanes) = (&self.plan.body, self.walk.lanes);
        let access = &body.accesses[position];
        let Some(stride) = &body.strides[position] else {
            let pointers = self.value(access.pointer);
            return self.each(position, pointers);
        };
        let address = self.address(position);
        match stride.as_constant() {
            _ if lanes == 1 => Cells::Same(address),
            Some(0) => Cells::Same(address),
            Some(bytes) if bytes.abs() == access.bytes() => {
                let offset = address.offset + bytes.min(0) * i128::from(lanes - 1);
                let align = address.align.min(access.bytes() as u32);
                Cells::Row { address: Address { offset, align, ..address }, is_reversed: bytes < 0 }
            }
            _ if self.walk.mask.is_some() => {
                let operands = [self.lane_numbers(), self.index(stride)];
                let operands =
                    [self.pointer(address), self.int(IntOp::Mul, Type::INDEX, &operands)];
                let pointers = self.int(IntOp::Add, Type::Pointer, &operands);
                self.each(position, pointers)
            }
            _ => Cells::Each(self.strided(position)),
        }
    }

    /// The address in each lane, of an access with a known stride.
    pub fn strided(&mut self, position: usize) -> Vec<Address> {
        let (address, stride) = (self.address(position), self.plan.body.strides[position].as_ref());
        let (first, stride) = (Base::Computed(self.pointer(address)), stride.expect("a stride"));
        let one = |lane| self.at(position, first.clone(), self.lane_number(lane) * stride);
        (0..self.walk.lanes).map(one).collect()
    }

    fn reversed(&mut self, temp: Temp, is_reversed: bool) -> Temp {
        if is_reversed { self.define(Rvalue::Reverse(temp), self.shape(temp)) } else { temp }
    }

    /// The lanes of a row that may be touched, in the order of their cells.
    fn row_mask(&mut self, is_reversed: bool) -> Option<Temp> {
        let mask = self.both(self.walk.mask, self.walk.tail.as_ref().map(|tail| tail.mask))?;
        Some(self.reversed(mask, is_reversed))
    }

    /// From the program's memory, whatever copies there are.
    pub fn fetch(&mut self, position: usize) -> Temp {
        let shape = Shape { ty: self.plan.body.accesses[position].ty, lanes: self.walk.lanes };
        match self.cells(position) {
            Cells::Same(address) => self.load(address, scalar(shape.ty)),
            Cells::Each(all) if all.len() == 1 => self.load(all[0].clone(), shape),
            Cells::Each(all) => {
                let each =
                    all.into_iter().map(|address| self.load(address, scalar(shape.ty))).collect();
                self.vector(each)
            }
            Cells::Row { address, is_reversed } => {
                let row = match self.row_mask(is_reversed) {
                    Some(mask) => self.define(Rvalue::MaskedLoad(address, shape, mask), shape),
                    None => self.load(address, shape),
                };
                let row = self.reversed(row, is_reversed);
                let Some(tail) = self.walk.tail.as_ref().map(|tail| tail.mask) else { return row };
                let first = self.lane_of(row, 0);
                self.select(tail, row, first)
            }
        }
    }

    fn panel(&self, load: ValueId) -> Option<Address> {
        let (pack, start) = (self.plan.estimate.packs.get(&load)?, self.panels.get(&load)?);
        let bytes = self.type_of(load).bytes();
        let offset =
            Poly::var(self.counter(pack.along)) * (bytes * i128::from(self.walk.lanes)) + start;
        (self.walk.lanes > 1).then(|| self.own_address(Base::Heap, offset, bytes))
    }

    /// In front of a loop: fills the panels of its loads, unless this block has done so before.
    pub fn fill_panels(&mut self, of: LoopId) {
        let packs = self.plan.estimate.packs.iter().filter(|(_, pack)| pack.along == of);
        for (&load, pack) in
            packs.filter(|_| matches!(self.walk.mode, Mode::Lanes)).collect::<Vec<_>>()
        {
            let Some(panel) = self.panel(load) else { continue };
            let is_packed = self.get(Key::IsPacked(load), scalar(Type::BOOL));
            let is_empty = self.not(is_packed);
            self.when(is_empty, |own| {
                own.count(own.counter(of), [0.into(), pack.length.clone() - 1], |own| {
                    let lanes = own.fetch(own.plan.body.accesses_of(load).start);
                    own.store(panel, lanes);
                });
                own.set(Key::IsPacked(load), is_empty);
            });
        }
    }

    fn read(&mut self, position: usize) -> Temp {
        let access = &self.plan.body.accesses[position];
        let shape = Shape { ty: access.ty, lanes: self.walk.lanes };
        match self.widened_cell(position).or_else(|| self.panel(access.value)) {
            Some(address) => self.load(address, shape),
            None => self
                .forwarded(position)
                .or_else(|| self.read_field(position))
                .unwrap_or_else(|| self.fetch(position)),
        }
    }

    fn write(&mut self, position: usize, value: Temp) {
        let (body, mut value) = (&self.plan.body, self.spread(value, self.walk.lanes));
        if let (Role::Scratch { gate }, Some(address)) =
            (body.role(position), self.widened_cell(position))
        {
            let masks = body.variance.spread.masks(&body.forms.flow, body.accesses[position].block);
            if let Some(mask) = self.walk.mask.filter(|_| masks.first() != gate.as_ref()) {
                let old = self.load(address.clone(), self.shape(value));
                value = self.select(mask, value, old);
            }
            return self.store(address, value);
        } else if self.write_field(position, value) {
            return;
        }
        match self.cells(position) {
            Cells::Same(address) => {
                assert_eq!(self.walk.lanes, 1, "lanes share no cell that they write");
                self.store(address, value);
            }
            Cells::Row { address, is_reversed } => {
                let (mask, value) = (self.row_mask(is_reversed), self.reversed(value, is_reversed));
                self.push(Step::Store { address, value, mask });
            }
            Cells::Each(all) => {
                for (lane, address) in (0..).zip(all) {
                    let one = self.lane_of(value, lane);
                    self.store(address, one);
                }
            }
        }
    }

    /// Runs `write` for each element of a fill or a copy.
    pub fn sweep(&mut self, position: usize, write: impl FnOnce(&mut Self)) {
        let Some(var) = self.plan.body.accesses[position].sweep else { return write(self) };
        let Symbol::Sweep(count) = self.plan.body.forms.symbol(var) else {
            unreachable!("a sweep")
        };
        self.take_terms(&count);
        self.count(var, [0.into(), count - 1], write);
    }

    /// The value of a load.
    pub fn access(&mut self, value: ValueId) -> Option<Temp> {
        let (body, positions) = (&self.plan.body, self.plan.body.accesses_of(value));
        let (own, last) = (&body.forms.flow.function.values[value], positions.end - 1);
        if matches!(own.kind, Kind::Load { .. }) {
            return Some(self.read(last));
        }
        let ty = body.accesses[last].ty;
        self.sweep(last, |writer| {
            let data = match own.kind {
                Kind::Copy { .. } => writer.read(positions.start),
                Kind::Fill => {
                    let byte = writer.value(own.operands[1]);
                    let wide = writer.int(IntOp::Extend { signed: false }, ty, &[byte]);
                    let ones = writer.constant(0x0101_0101_0101_0101, scalar(ty));
                    writer.int(IntOp::Mul, ty, &[wide, ones])
                }
                _ => writer.value(own.operands[0]),
            };
            writer.write(last, data);
        });
        None
    }
}
