//! Cells that one step of a scalar register tile writes and the next one reads. They pass in
//! registers as well, which takes a store and a load out of each recurrence.

use super::code::{Register, Rvalue, Step};
use super::kernel::Tile;
use super::writer::{Location, Writer};
use crate::int::{Atom, Poly};
use crate::model::{CellId, Mode, Node, Storage};
use crate::refusal::Result;

/// The vector registers that stay free for the step's own values.
const SPARE_REGISTERS: i128 = 6;

pub struct Carried {
    read: Location,
    register: Register,
    /// The main statement and the row that write it, and the cell as they name it.
    writer: (usize, i128, CellId),
}

impl Writer<'_> {
    /// Loads what the first step reads of such cells.
    pub fn load_carried(&mut self, tile: &Tile) -> Result<Vec<Carried>> {
        let (model, kernel, mut carried) = (self.model, tile.kernel, Vec::<Carried>::new());
        if kernel.lanes > 1 {
            return Ok(carried);
        }
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (position, &statement) in kernel.main.iter().enumerate() {
            let certain: Vec<_> = model.statements[statement]
                .effects
                .iter()
                .filter(|own| own.when.is_none())
                .flat_map(|own| model.nodes.certain(own.value))
                .collect();
            for access in model.accesses(statement) {
                let cell = &model.nodes[access.cell];
                let is_plain = cell.pointer.is_none()
                    && access.only.as_bool() == Some(true)
                    && matches!(model.arrays[cell.array].storage, Storage::Memory(_));
                let is_read =
                    certain.iter().any(|&own| model.nodes[own] == Node::Read(access.cell));
                let places = (0..kernel.height).map(|row| {
                    ((position, row, access.cell), tile.instance(position, row, 0).location(cell))
                });
                match access.mode {
                    Mode::Write if is_plain => writes.extend(places),
                    Mode::Read if is_plain && is_read => reads.extend(places),
                    _ => {}
                }
            }
        }
        let next = |own: &Vec<Poly>| {
            own.iter()
                .map(|own| own.with(&Atom::Var(tile.run), &(Poly::var(tile.run) + 1)))
                .collect()
        };
        for ((position, row, cell), read) in reads {
            let written =
                Location { first: next(&read.first), second: next(&read.second), ..read.clone() };
            let is_new = written != read && carried.iter().all(|own| own.read != read);
            let has_room = (carried.len() + self.held.len()) as i128 + SPARE_REGISTERS
                < self.target.vector_registers;
            if let Some(&(writer, _)) =
                writes.iter().find(|(_, own)| *own == written && is_new && has_room)
            {
                let first = self.read(&model.nodes[cell], &mut tile.instance(position, row, 0))?;
                let register = self.register(read.shape);
                self.push(Step::Set(register, first.temp));
                carried.push(Carried { read, register, writer });
            }
        }
        Ok(carried)
    }

    /// Runs one step with those cells at hand, until it writes near them.
    pub fn carrying(
        &mut self,
        tile: &Tile,
        carried: &[Carried],
        step: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for own in carried {
            let value = self.define(Rvalue::Get(own.register));
            self.known.push((own.read.clone(), value));
        }
        step(self)?;
        for Carried { register, writer: (position, row, cell), .. } in carried {
            let left =
                self.read(&self.model.nodes[*cell], &mut tile.instance(*position, *row, 0))?;
            self.push(Step::Set(*register, left.temp));
        }
        Ok(())
    }
}
