//! Register tiles that hang over the edge or the diagonal of their result.
//!
//! Where the set of rows and lanes with an instance stays the same along the run, the tile still
//! runs whole. Missing rows and lanes borrow the operands of the nearest one that exists, and the
//! accumulators pass through a scratch tile, of which only the real cells are copied.

use super::code::{Address, Base, LoopKind, Register, Rvalue, Shape, Step};
use super::kernel::Tile;
use super::loops::{Slice, in_tile};
use super::values::Instance;
use super::writer::{Value, Writer};
use crate::int::{Atom, Cond, Interval, Poly};
use crate::isl::Set;
use crate::model::{Cell, Node};
use crate::refusal::Result;
use crate::schedule::{Tree, is_speculatable};

/// The alias class and the stack area of the scratch tile, apart from those of any array.
const SCRATCH: u32 = u32::MAX;

pub struct Edge {
    /// The values of the variables at which the tile can run this way.
    pub usable: Set,
    /// The rows `Iter(0)` and lanes `Iter(1)` that have an instance.
    shape: Cond,
    sides: [Interval; 2],
    accumulator: Cell,
}

impl Writer<'_> {
    /// `None` unless the tile is one statement with an accumulator per place and one-sided operands.
    pub fn edge(&self, tile: &Tile, body: &Tree, slice: &Slice) -> Result<Option<Edge>> {
        let (kernel, model) = (tile.kernel, self.model);
        let (&[statement], false) = (&kernel.main[..], kernel.sparse || kernel.packs.is_empty())
        else {
            return Ok(None);
        };
        let ([effect], None) =
            (&model.statements[statement].effects[..], self.borders.get(&statement))
        else {
            return Ok(None);
        };
        let accumulator = model.nodes[effect.cell].clone();
        // A sum that runs across the rows as well would count the borrowed rows twice.
        let cells = tile.subscripts(0, &accumulator);
        if !(0..2).all(|side| cells.iter().any(|each| each.has(&Atom::Iter(side)))) {
            return Ok(None);
        }
        let harmless = |node| match model.nodes[node] {
            Node::Read(cell) if model.nodes[cell].is_same_as(&accumulator) => true,
            Node::Read(cell) => {
                let subscripts = tile.subscripts(0, &model.nodes[cell]);
                (0..2).any(|side| subscripts.iter().all(|each| !each.has(&Atom::Iter(side))))
            }
            Node::Gate(..) => false,
            _ => is_speculatable(model, node),
        };
        let [piece] = &slice.instances[&statement].compute_divs().coalesce().pieces()?[..] else {
            return Ok(None);
        };
        let piece = Cond::from_piece(piece)?.map(&|poly| poly.at(&tile.points[0]));
        // With unit factors, every row and lane between the ends has an instance.
        let is_plain = |poly: &&Poly| {
            !poly.mentions(&|atom| matches!(atom, Atom::Floor(..)))
                && (0..2).all(|side| poly.coefficient(&Atom::Iter(side)).abs() <= 1)
        };
        if !piece.polys().iter().all(is_plain)
            || !model.nodes.reachable([effect.value]).into_iter().all(harmless)
        {
            return Ok(None);
        }
        let (moving, fixed): (Vec<_>, Vec<_>) = piece
            .conjuncts()
            .into_iter()
            .partition(|part| part.mentions(&|atom| *atom == Atom::Var(tile.run)));
        let within = [(0, kernel.rows), (1, kernel.width)]
            .map(|(side, length)| in_tile(&Poly::iter(side), length, 0.into()));
        let places =
            Cond::all(fixed.into_iter().chain(within)).to_isl(2).intersect_params(&slice.context);
        let mut usable = tile
            .throughout(&Cond::all(moving))
            .to_isl(0)
            .params()
            .intersect(&places.params().remove_divs());
        usable = self.without_others(usable, tile, body, slice);
        let shape = places.gist_params(&slice.context);
        if usable.is_empty()? || self.holdable(tile, &usable)?[0].is_empty() {
            return Ok(None);
        }
        let sides = [crate::int::bounds(&shape, 0)?, crate::int::bounds(&shape, 1)?];
        Ok(Some(Edge { usable, shape: Cond::from_isl(&shape)?, sides, accumulator }))
    }

    /// The tile from the current step to the one in the variable `end`.
    pub fn run_edge(&mut self, tile: &Tile, edge: &Edge, end: u32) -> Result<()> {
        let mut settle = |value: &Poly| {
            let var = self.new_var();
            self.confine(var, [&Poly::from(tile.kernel.rows + tile.kernel.width)]);
            self.push(Step::Assign(var, value.clone()));
            Poly::var(var)
        };
        let sides = edge
            .sides
            .each_ref()
            .map(|side| Interval { low: settle(&side.low), high: settle(&side.high) });
        let (clamped, cell) = (tile.clamped(sides.clone()), &edge.accumulator);
        let shape = Shape { ty: cell.ty, lanes: tile.kernel.lanes as u32 };
        let panels = self.fill_panels(&clamped, end)?;

        self.each_place(tile, edge, &sides[0], |writer, instance, scratch| {
            let value = writer.read(cell, instance)?.temp;
            writer.push(Step::Store { address: scratch, value, mask: None });
            Ok(())
        })?;
        let mut registers: Vec<(Register, Address)> = Vec::new();
        for (row, chunk) in tile.places() {
            let (register, scratch) = (
                self.register(shape),
                scratch(tile, cell, row.into(), (chunk * tile.kernel.lanes).into()),
            );
            let value = self.define(Rvalue::Load(scratch.clone(), shape));
            self.push(Step::Set(register, value));
            self.held.push((clamped.instance(0, row, chunk).spot(cell), register));
            registers.push((register, scratch));
        }
        self.along(tile, Poly::var(tile.run), end, LoopKind::Final, |writer| {
            writer.prefetch_panels(&clamped, &panels);
            writer.step(&clamped, &panels)
        })?;
        self.held.clear();
        for (register, address) in registers {
            let value = self.define(Rvalue::Get(register));
            self.push(Step::Store { address, value, mask: None });
        }
        self.each_place(tile, edge, &sides[0], |writer, instance, scratch| {
            let temp = writer.define(Rvalue::Load(scratch, Shape { lanes: 1, ..shape }));
            writer.write(cell, Value { temp, wide: false }, None, instance)
        })
    }

    /// Loops over the places that have an instance, each with its cell of the scratch tile.
    fn each_place(
        &mut self,
        tile: &Tile,
        edge: &Edge,
        rows: &Interval,
        write: impl FnOnce(&mut Self, &mut Instance, Address) -> Result<()>,
    ) -> Result<()> {
        let (row, lane) = (self.new_var(), self.new_var());
        [row, lane]
            .into_iter()
            .for_each(|var| self.confine(var, [&Poly::from(tile.kernel.rows + tile.kernel.width)]));
        let place = [Poly::var(row), Poly::var(lane)];
        let (lower, upper) = edge.shape.map(&|poly| poly.at(&place)).bounds_on(&Atom::Var(lane));
        let mut instance = Instance::scalar(
            tile.kernel.main[0],
            tile.points[0].iter().map(|each| each.at(&place)).collect(),
        );
        let body = self.body(|writer| {
            write(
                writer,
                &mut instance,
                scratch(tile, &edge.accumulator, Poly::var(row), Poly::var(lane)),
            )
        })?;
        let over = |var, first, last, body| Step::For {
            var,
            first,
            last,
            step: 1,
            kind: LoopKind::Final,
            body,
        };
        self.push(over(
            row,
            rows.low.clone(),
            rows.high.clone(),
            vec![over(lane, Poly::max(lower), Poly::min(upper), body)],
        ));
        Ok(())
    }
}

fn scratch(tile: &Tile, accumulator: &Cell, row: Poly, lane: Poly) -> Address {
    let (bytes, kernel) = (accumulator.ty.bytes(), tile.kernel);
    let size = (kernel.rows * kernel.width * bytes) as u32;
    let base = Base::Stack { index: SCRATCH - size, bytes: size, per_thread: true };
    Address {
        base,
        offset: (row * kernel.width + lane) * bytes,
        align: bytes as u32,
        class: SCRATCH,
        independent: true,
    }
}
