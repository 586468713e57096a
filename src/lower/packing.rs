//! Operands copied into contiguous panels, on first use.
//!
//! A panel remembers which tile it was filled for, and which steps and lanes or rows it holds. So
//! packing touches only cells that the tile is about to read, follows triangular bounds by itself,
//! and in a factorization copies each value only once it is final.

use super::code::{Address, LoopKind, Rvalue, Shape, Step};
use super::dots::Dot;
use super::kernel::Tile;
use super::layout::Panels;
use super::writer::Writer;
use crate::int::{Cond, Poly};
use crate::ir::Type;
use crate::model::{Node, NodeId};
use crate::plan::Pack;
use crate::refusal::Result;
use crate::target::LINE_BYTES;
use std::collections::HashMap;
use std::rc::Rc;

const WORD: Shape = Shape { ty: Type::INDEX, lanes: 1 };
/// The words of a header: the first and the last step held, the lowest and the highest lane or row
/// held, then the variables of the outer loops.
const FIRST: usize = 0;
const LAST: usize = 1;
const LOW: usize = 2;
const HIGH: usize = 3;
const TAGS: usize = 4;
/// The words of a header other than those for the outer loops; the last tag is the panel's origin.
pub const FIXED_WORDS: i128 = TAGS as i128 + 1;
const PREFETCH_BYTES: i128 = 1024;

/// The panel that the current tile uses for one operand.
pub struct Panel<'a> {
    pub pack: &'a Pack,
    panels: &'a Panels,
    /// The variables that hold its offset in the area, and the step that its data starts with.
    offset: u32,
    origin: u32,
    dot: Option<Dot>,
}

impl Panel<'_> {
    /// The position of the step in a variable.
    fn word(&self, step: u32) -> Poly {
        Poly::var(step).floor(self.dot.map_or(1, |own| own.steps))
    }
}

impl<'a> Writer<'a> {
    fn in_panels(&self, panels: &Panels, thread: Poly, offset: Poly, align: i128) -> Address {
        self.layout.within(
            &panels.area,
            thread,
            offset,
            (align, 1 << align.trailing_zeros().min(6)),
            panels.class,
        )
    }

    fn store_word(&mut self, address: Address, value: Poly) {
        let value = self.define(Rvalue::Index(value, Type::INDEX));
        self.push(Step::Store { address, value, mask: None });
    }

    /// Marks every panel as holding nothing.
    pub fn clear_panels(&mut self) -> Result<()> {
        for (_, _, panels) in &self.layout.panels {
            let threads = self
                .layout
                .thread_count
                .clone()
                .filter(|_| panels.is_per_thread())
                .unwrap_or(1.into());
            let (thread, index) = (self.new_var(), self.new_var());
            let each = self.body(|writer| {
                for word in 0..panels.header_bytes / 8 {
                    let address = writer.in_panels(
                        panels,
                        Poly::var(thread),
                        Poly::var(index) * panels.bytes + 8 * word,
                        8,
                    );
                    writer.store_word(address, (i128::from(word == FIRST as i128) << 61).into());
                }
                Ok(())
            })?;
            let over = |var, count: Poly, body| Step::For {
                var,
                first: 0.into(),
                last: count - 1,
                step: 1,
                kind: LoopKind::Final,
                body,
            };
            self.push(over(thread, threads, vec![over(index, panels.count.into(), each)]));
        }
        Ok(())
    }

    /// Makes the panels hold the steps from the current one to that in the variable `end`.
    pub fn fill_panels(&mut self, tile: &Tile, end: u32) -> Result<Vec<Panel<'a>>> {
        let own = self.layout.panels.iter().filter(|(kernel, ..)| Rc::ptr_eq(kernel, tile.kernel));
        own.map(|(_, pack, panels)| self.fill(tile, pack, panels, end)).collect()
    }

    fn fill(
        &mut self,
        tile: &Tile,
        pack: &'a Pack,
        panels: &'a Panels,
        end: u32,
    ) -> Result<Panel<'a>> {
        let (here, depth) = (Poly::var(tile.run), tile.kernel.panel.0);
        let (own, shared) = if pack.across_lanes {
            (tile.lane_tile, tile.row_tile)
        } else {
            (tile.row_tile, tile.lane_tile)
        };
        let panel = Panel {
            pack,
            panels,
            offset: self.new_var(),
            origin: self.new_var(),
            dot: self.dot(tile),
        };
        self.confine(panel.origin, [&(here.clone() + depth)]);
        self.push(Step::Assign(
            panel.offset,
            own.map_or(Poly::default(), Poly::var).modulo(panels.count) * panels.bytes,
        ));
        self.push(Step::Assign(panel.origin, here.floor(depth) * depth));
        let outer = self
            .loops
            .iter()
            .map(|(_, var)| *var)
            .filter(|&var| var != tile.run && Some(var) != shared);
        let tags: Vec<_> = outer.chain([panel.origin]).collect();

        let word = |writer: &Self, index: usize| {
            writer.in_panels(
                panels,
                Poly::var(Self::THREAD),
                Poly::var(panel.offset) + 8 * index as i128,
                8,
            )
        };
        let mut header = Vec::new();
        for index in 0..TAGS + tags.len() {
            let (var, value) = (self.new_var(), self.define(Rvalue::Load(word(self, index), WORD)));
            self.confine(var, [&Poly::from(1 << 61)]);
            self.push(Step::Take(var, value));
            header.push(Poly::var(var));
        }
        let same_tile = tags
            .iter()
            .zip(&header[TAGS..])
            .map(|(tag, stored)| Cond::zero(Poly::var(*tag) - stored));
        let extent = tile.extent(pack.across_lanes);
        let continues = Cond::all(same_tile.chain([
            Cond::at_most(&header[FIRST], &here),
            Cond::at_most(here.clone() - 1, &header[LAST]),
            Cond::at_most(&header[LOW], &extent.low),
            Cond::at_most(&extent.high, &header[HIGH]),
        ]));
        let missing = self.new_var();
        self.confine(missing, [&header[LAST]]);
        self.push(Step::Assign(
            missing,
            Poly::select(continues.clone(), header[LAST].clone() + 1, here.clone()),
        ));
        self.when(Cond::at_most(Poly::var(missing), Poly::var(end)), |writer| {
            let first = Poly::select(continues, header[FIRST].clone(), here);
            let held = [first, Poly::var(end), extent.low, extent.high];
            for (index, value) in
                held.into_iter().chain(tags.iter().copied().map(Poly::var)).enumerate()
            {
                writer.store_word(word(writer, index), value);
            }
            writer.along(tile, Poly::var(missing), end, LoopKind::Final, |writer| {
                writer.pack_step(tile, &panel)
            })
        })?;
        Ok(panel)
    }

    /// Filling a panel walks down a column, so the lines for the next panel are asked for on the way.
    fn prefetch_source(&mut self, tile: &Tile, pack: &Pack, position: usize) {
        let [first, next] =
            [0, 2 * tile.chunks() - 1].map(|chunk| tile.instance(position, 0, chunk));
        for node in self.model.nodes.reachable([pack.node]) {
            if let Node::Read(cell) = self.model.nodes[node] {
                self.prefetch(&self.model.nodes[cell], &first, &next);
            }
        }
    }

    fn pack_step(&mut self, tile: &Tile, panel: &Panel) -> Result<()> {
        let position = tile
            .kernel
            .main
            .iter()
            .position(|&own| own == panel.pack.statement)
            .expect("a main statement");
        if panel.pack.across_lanes {
            self.prefetch_source(tile, panel.pack, position);
        }
        for index in 0..if panel.pack.across_lanes { tile.chunks() } else { tile.kernel.height } {
            let (row, chunk) = if panel.pack.across_lanes { (0, index) } else { (index, 0) };
            let (address, shape) = self.packed(tile, panel, row, chunk);
            let value = self.node(panel.pack.node, &mut tile.instance(position, row, chunk))?;
            let value = self.widened(value, shape.lanes);
            match panel.dot {
                Some(dot) => self.pack_field(dot, tile, (address, shape), value),
                None => self.push(Step::Store { address, value, mask: None }),
            }
        }
        Ok(())
    }

    /// Where the operand lies for the current step.
    fn packed(&self, tile: &Tile, panel: &Panel, row: i128, chunk: i128) -> (Address, Shape) {
        self.packed_at(tile, panel, panel.word(tile.run), row, chunk)
    }

    /// The same for a step, or for a word of several.
    pub fn packed_at(
        &self,
        tile: &Tile,
        panel: &Panel,
        word: Poly,
        row: i128,
        chunk: i128,
    ) -> (Address, Shape) {
        let ty = self.model.type_of(panel.pack.node);
        let (index, lanes) =
            if panel.pack.across_lanes { (chunk, tile.kernel.lanes) } else { (row, 1) };
        let step = (word - panel.word(panel.origin)) * panel.panels.step_bytes;
        let offset =
            step + Poly::var(panel.offset) + panel.panels.header_bytes + index * lanes * ty.bytes();
        (
            self.in_panels(panel.panels, Poly::var(Self::THREAD), offset, lanes * ty.bytes()),
            Shape { ty, lanes: lanes as u32 },
        )
    }

    /// The wide panels lie one after another, outside the first-level cache.
    pub fn prefetch_panels(&mut self, tile: &Tile, panels: &[Panel]) {
        for panel in panels.iter().filter(|panel| panel.pack.across_lanes) {
            let (address, _) = self.packed(tile, panel, 0, 0);
            for line in (0..panel.panels.step_bytes).step_by(LINE_BYTES as usize) {
                self.push(Step::Prefetch(Address {
                    offset: address.offset.clone() + PREFETCH_BYTES + line,
                    ..address.clone()
                }));
            }
        }
    }

    pub fn packed_operands(
        &self,
        tile: &Tile,
        panels: &[Panel],
        statement: usize,
        row: i128,
        chunk: i128,
    ) -> HashMap<NodeId, (Address, Shape)> {
        let own = panels.iter().filter(|panel| panel.pack.statement == statement);
        own.map(|panel| (panel.pack.node, self.packed(tile, panel, row, chunk))).collect()
    }
}
