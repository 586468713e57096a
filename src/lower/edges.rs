//! Register tiles that hang over the edge or the diagonal of their result.
//!
//! Where the set of rows and lanes with an instance stays the same along the run, the tile still
//! runs whole. Missing rows and lanes borrow the operands of the nearest one that exists, and the
//! accumulators pass through a scratch tile, of which only the real cells are copied back.
//!
//! A spare place raises no floating-point exception of its own. Beside a straight edge it repeats
//! the nearest instance. Across a diagonal its row and its lane never meet in the nest, so it
//! computes on quiet NaNs.

use super::code::{Address, Base, LoopKind, Register, Rvalue, Shape, Step, Temp};
use super::kernel::Tile;
use super::loops::{Slice, in_tile};
use super::values::Instance;
use super::writer::{Value, Writer};
use crate::cost::is_speculatable;
use crate::int::{Atom, Cond, Interval, Poly};
use crate::ir::{Op, Type};
use crate::isl::Set;
use crate::model::{Cell, Node, NodeId};
use crate::plan::Tree;
use crate::refusal::Result;
use std::collections::{BTreeSet, HashMap};

/// The alias class and the stack area of the scratch tile, apart from those of any array.
const SCRATCH: u32 = u32::MAX;

pub struct Edge {
    /// The values of the variables at which the tile can run this way.
    pub usable: Set,
    /// The rows `Iter(0)` and lanes `Iter(1)` that have an instance.
    shape: Cond,
    pub sides: [Interval; 2],
    accumulator: Cell,
    /// `None` if spare places repeat an instance. Else the operands that are NaN there, as the
    /// accumulator is.
    silenced: Option<Vec<NodeId>>,
}

impl Writer<'_> {
    /// `None` unless the tile is one statement with an accumulator per place and one-sided operands.
    pub fn edge(&self, tile: &Tile, body: &Tree, slice: &Slice) -> Result<Option<Edge>> {
        let (kernel, model) = (tile.kernel, self.model);
        let (&[statement], false) =
            (&kernel.main[..], kernel.checks_lanes || kernel.packs.is_empty())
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
        let within = [(0, kernel.height), (1, kernel.width)]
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
        let shape = Cond::from_isl(&shape)?;
        let is_diagonal =
            shape.polys().iter().any(|poly| (0..2).all(|side| poly.has(&Atom::Iter(side))));
        let silenced = match self.to_silence(tile, effect.value, &accumulator) {
            _ if !is_diagonal => None,
            None => return Ok(None),
            operands => operands,
        };
        Ok(Some(Edge { usable, shape, sides, accumulator, silenced }))
    }

    /// The operands that have to be NaN, beside the accumulator, for a NaN to enter each operation
    /// on reals of both a row and a lane. `None` if one of those is not quiet on a NaN.
    fn to_silence(&self, tile: &Tile, root: NodeId, accumulator: &Cell) -> Option<Vec<NodeId>> {
        let (model, mut silenced) = (self.model, Vec::new());
        let is_real = |node: &NodeId| matches!(model.type_of(*node), Type::Float { .. });
        let (mut sides, mut quiet) = (HashMap::<NodeId, [bool; 2]>::new(), BTreeSet::new());
        for node in model.nodes.reachable([root]) {
            let operands = model.nodes.operands(node);
            let polys = match &model.nodes[node] {
                Node::Read(cell) => tile.subscripts(0, &model.nodes[*cell]),
                Node::Index(value, _) => vec![value.at(&tile.points[0])],
                Node::Test(test) => {
                    test.polys().iter().map(|poly| poly.at(&tile.points[0])).collect()
                }
                _ => Vec::new(),
            };
            let varies = |side| {
                polys.iter().any(|poly| poly.has(&Atom::Iter(side)))
                    || operands.iter().any(|operand| sides[operand][side])
            };
            let own = [0, 1].map(varies);
            sides.insert(node, own);
            if own != [true; 2] || !(is_real(&node) || operands.iter().any(is_real)) {
                continue;
            }
            let entering = match model.op(node) {
                _ if !matches!(accumulator.ty, Type::Float { .. }) => return None,
                None if matches!(model.nodes[node], Node::Read(_)) => &[][..],
                Some(Op::FloatMulAdd { .. })
                    if !self.target.fuses_quietly || !quiet.contains(&operands[2]) =>
                {
                    &operands[..2]
                }
                Some(
                    Op::FloatMulAdd { .. }
                    | Op::FloatAdd { .. }
                    | Op::FloatSub { .. }
                    | Op::FloatArithmetic
                    | Op::FloatDivide
                    | Op::Negate,
                ) => &operands[..],
                _ => return None,
            };
            if !entering.iter().any(|operand| quiet.contains(operand)) {
                let widest = entering.iter().max_by_key(|operand| sides[*operand][1]);
                silenced.extend(widest);
            }
            quiet.insert(node);
        }
        Some(silenced)
    }

    /// The tile from the current step to the one in the variable `end`.
    pub fn run_edge(&mut self, tile: &Tile, edge: &Edge, end: u32) -> Result<()> {
        let mut settle = |value: &Poly| {
            let var = self.new_var();
            self.confine(var, [&Poly::from(tile.kernel.height + tile.kernel.width)]);
            self.push(Step::Assign(var, value.clone()));
            Poly::var(var)
        };
        let sides = edge
            .sides
            .each_ref()
            .map(|side| Interval { low: settle(&side.low), high: settle(&side.high) });
        let (mut clamped, cell) = (tile.clamped(sides.clone()), &edge.accumulator);
        let shape = Shape { ty: cell.ty, lanes: tile.kernel.lanes as u32 };
        let panels = self.fill_panels(&clamped, end)?;

        self.fill_scratch(tile, edge, &sides)?;
        for (row, chunk) in
            tile.places().filter(|_| edge.silenced.iter().flatten().next().is_some())
        {
            let mask = self.mask(tile, edge, &sides[0], row, chunk);
            clamped.silenced.insert(
                (row, chunk),
                edge.silenced.iter().flatten().map(|&node| (node, mask)).collect(),
            );
        }
        let mut registers: Vec<(Register, Address)> = Vec::new();
        for (row, chunk) in tile.places() {
            let (register, scratch) = (
                self.register(shape),
                scratch(tile, cell, row.into(), (chunk * tile.kernel.lanes).into()),
            );
            let value = self.define(Rvalue::Load(scratch.clone(), shape));
            self.push(Step::Set(register, value));
            self.held.push((clamped.instance(0, row, chunk).location(cell), register));
            registers.push((register, scratch));
        }
        match self.dot(tile) {
            Some(dot) => self.run_dots(dot, &clamped, end, &panels)?,
            None => self.along(tile, Poly::var(tile.run), end, LoopKind::Final, |writer| {
                writer.prefetch_panels(&clamped, &panels);
                writer.step(&clamped, &panels)
            })?,
        }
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

    /// The lanes of a vector that have an instance.
    fn mask(&mut self, tile: &Tile, edge: &Edge, rows: &Interval, row: i128, chunk: i128) -> Temp {
        let lanes = tile.kernel.lanes;
        // A missing row repeats the nearest one.
        let (lower, upper) = edge.lanes_of(&rows.clamp(row.into()));
        let [first, last] = [lower, upper]
            .map(|end| Poly::min([Poly::max([end - chunk * lanes, (-1).into()]), lanes.into()]));
        self.define(Rvalue::Between(first, last, lanes as u32))
    }

    /// Gives each place of the scratch tile its accumulator, or what a spare place starts from.
    fn fill_scratch(&mut self, tile: &Tile, edge: &Edge, sides: &[Interval; 2]) -> Result<()> {
        let (kernel, cell) = (tile.kernel, &edge.accumulator);
        let copy = |writer: &mut Self, instance: &mut Instance, address| {
            let value = writer.read(cell, instance)?.temp;
            writer.push(Step::Store { address, value, mask: None });
            Ok(())
        };
        if edge.silenced.is_none() {
            let all = Interval { low: 0.into(), high: (kernel.height - 1).into() };
            return self.over_places(
                tile,
                edge,
                &all,
                |_| (0.into(), (kernel.width - 1).into()),
                Some(sides),
                copy,
            );
        }
        let spare = self.define(match cell.ty {
            Type::Float { .. } => Rvalue::NotANumber(cell.ty),
            _ => Rvalue::Constant(0, cell.ty),
        });
        let value = self.widened(Value { temp: spare, wide: false }, kernel.lanes as u32);
        for (row, chunk) in tile.places() {
            let address = scratch(tile, cell, row.into(), (chunk * kernel.lanes).into());
            self.push(Step::Store { address, value, mask: None });
        }
        self.each_place(tile, edge, &sides[0], copy)
    }

    /// Loops over the places that have an instance, each with its cell of the scratch tile.
    fn each_place(
        &mut self,
        tile: &Tile,
        edge: &Edge,
        rows: &Interval,
        write: impl FnOnce(&mut Self, &mut Instance, Address) -> Result<()>,
    ) -> Result<()> {
        self.over_places(tile, edge, rows, |row| edge.lanes_of(row), None, write)
    }

    /// Loops over places. One outside `limits` gets the nearest instance inside.
    fn over_places(
        &mut self,
        tile: &Tile,
        edge: &Edge,
        rows: &Interval,
        lanes: impl FnOnce(&Poly) -> (Poly, Poly),
        limits: Option<&[Interval; 2]>,
        write: impl FnOnce(&mut Self, &mut Instance, Address) -> Result<()>,
    ) -> Result<()> {
        let vars @ [row, lane] = [self.new_var(), self.new_var()];
        vars.into_iter().for_each(|var| {
            self.confine(var, [&Poly::from(tile.kernel.height + tile.kernel.width)])
        });
        let place = [0, 1].map(|side| match limits {
            Some(limits) => limits[side].clamp(Poly::var(vars[side])),
            None => Poly::var(vars[side]),
        });
        let point = tile.points[0].iter().map(|each| each.at(&place)).collect();
        let address = scratch(tile, &edge.accumulator, Poly::var(row), Poly::var(lane));
        let body = self.body(|writer| {
            write(writer, &mut Instance::scalar(tile.kernel.main[0], point), address)
        })?;
        let over = |var, (first, last), body| Step::For {
            var,
            first,
            last,
            step: 1,
            kind: LoopKind::Final,
            body,
        };
        self.push(over(
            row,
            (rows.low.clone(), rows.high.clone()),
            vec![over(lane, lanes(&Poly::var(row)), body)],
        ));
        Ok(())
    }
}

impl Edge {
    /// The first and the last lane that has an instance in `row`, if that has any.
    fn lanes_of(&self, row: &Poly) -> (Poly, Poly) {
        let (lower, upper) =
            self.shape.map(&|poly| poly.with(&Atom::Iter(0), row)).bounds_on(&Atom::Iter(1));
        (Poly::max(lower), Poly::min(upper))
    }
}

fn scratch(tile: &Tile, accumulator: &Cell, row: Poly, lane: Poly) -> Address {
    let (bytes, kernel) = (accumulator.ty.bytes(), tile.kernel);
    let size = (kernel.height * kernel.width * bytes) as u32;
    let base = Base::Stack { index: SCRATCH - size, bytes: size, per_thread: true };
    Address {
        base,
        offset: (row * kernel.width + lane) * bytes,
        bytes,
        align: bytes as u32,
        class: SCRATCH,
        independent: true,
    }
}
