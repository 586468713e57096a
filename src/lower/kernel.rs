//! Register tiles as straight-line vector code.
//!
//! At each step of the running loop, the code asks how far from here the tile is full. If it is,
//! the tile runs that far with its accumulators in registers. If not, this one step runs through
//! ordinary loops, unless `edges` can do better. So other statements need no code of their own.

use super::code::{LoopKind, Rvalue, Step, Temp};
use super::loops::{Slice, in_tile};
use super::packing::Panel;
use super::values::Instance;
use super::writer::{Value, Writer};
use crate::deps::conflicts;
use crate::int::{Atom, Cond, Interval, Poly, function};
use crate::ir::Type;
use crate::isl::{Map, Set};
use crate::model::{Cell, Mode, NodeId, Storage};
use crate::plan::{Kernel, Loop, Role, Tree, directions, linear};
use crate::refusal::{Refusal, Result};
use std::collections::HashMap;
use std::rc::Rc;

/// Each convex piece of the set of full tiles costs a test.
const MOST_PIECES: usize = 3;

/// With packed operands the arithmetic units are the limit, and loop overhead shows.
const PACKED_UNROLLING: u32 = 4;

/// A register tile at the current values of the loop variables.
#[derive(Clone)]
pub struct Tile<'k> {
    pub kernel: &'k Rc<Kernel>,
    /// The variable of the running loop, and those that number the tile along its rows and lanes.
    pub run: u32,
    pub row_tile: Option<u32>,
    pub lane_tile: Option<u32>,
    /// Per main statement, its iterators in row `Iter(0)` and lane `Iter(1)` of the tile.
    pub points: Vec<Vec<Poly>>,
    /// The rows and the lanes that stand in for those outside them.
    limits: Option<[Interval; 2]>,
    /// The loops over the rows and over the lanes.
    sides: Vec<Rc<Loop>>,
    /// Per row and vector, the nodes that are NaN outside a mask.
    pub silenced: HashMap<(i128, i128), HashMap<NodeId, Temp>>,
}

impl Tile<'_> {
    /// The vector `chunk` in `row` of the main statement at `position`.
    pub fn instance(&self, position: usize, row: i128, chunk: i128) -> Instance {
        let clamp = |side: usize, place: i128| match &self.limits {
            Some(limits) => limits[side].clamp(place.into()),
            None => place.into(),
        };
        let point = |lane: i128| {
            let place = [clamp(0, row), clamp(1, chunk * self.kernel.lanes + lane)];
            self.points[position].iter().map(|each| each.at(&place)).collect()
        };
        Instance {
            statement: self.kernel.main[position],
            points: (0..self.kernel.lanes).map(point).collect(),
            silenced: self.silenced.get(&(row, chunk)).cloned().unwrap_or_default(),
            ..Instance::default()
        }
    }

    pub fn clamped(&self, limits: [Interval; 2]) -> Self {
        Self { limits: Some(limits), ..self.clone() }
    }

    /// The lanes, or else the rows, that stand for themselves.
    pub fn extent(&self, lanes: bool) -> Interval {
        let length = if lanes { self.kernel.width } else { self.kernel.height };
        match &self.limits {
            Some(limits) => limits[usize::from(lanes)].clone(),
            None => Interval { low: 0.into(), high: (length - 1).into() },
        }
    }

    /// Where a convex condition on the row and the lane holds in all of the tile.
    pub fn throughout(&self, condition: &Cond) -> Cond {
        // Without quotients, the corners vouch for the rest.
        let bends = condition.mentions(&|atom| {
            matches!(atom, Atom::Floor(..))
                && atom.mentions(&|inner| matches!(inner, Atom::Iter(_)))
        });
        let [rows, lanes] = [self.kernel.height, self.kernel.width]
            .map(|length| if bends { Vec::from_iter(0..length) } else { vec![0, length - 1] });
        let places =
            rows.iter().flat_map(|&row| lanes.iter().map(move |&lane| [row.into(), lane.into()]));
        Cond::all(places.map(|place| condition.map(&|poly| poly.at(&place))))
    }

    pub fn chunks(&self) -> i128 {
        self.kernel.width / self.kernel.lanes
    }

    pub fn places(&self) -> impl Iterator<Item = (i128, i128)> {
        (0..self.kernel.height).flat_map(|row| (0..self.chunks()).map(move |chunk| (row, chunk)))
    }

    pub fn subscripts(&self, position: usize, cell: &Cell) -> Vec<Poly> {
        cell.subscripts.iter().map(|subscript| subscript.at(&self.points[position])).collect()
    }

    fn cells(&self, subscripts: &[Poly]) -> Set {
        let side = |dim, length| in_tile(&Poly::iter(dim), length, 0.into());
        Cond::all([side(0, self.kernel.height), side(1, self.kernel.width)])
            .to_isl(2)
            .apply(&function(2, subscripts))
    }
}

impl Writer<'_> {
    /// One step of the running loop, whose variable ends at `last`.
    pub fn run(&mut self, kernel: &Rc<Kernel>, last: &Poly, slice: &Slice) -> Result<()> {
        let (level, run) = self.loops.last().cloned().expect("inside the running loop");
        let tile = self.tile(kernel, &level.body, run)?;
        self.jams |= kernel.lanes == 1;
        let full = self.full_tiles(&tile, &level.body, slice)?;
        // A look ahead at a test holds only while the tile writes to registers alone.
        if kernel.is_gated && self.holdable(&tile, &full)?[0].is_empty() {
            return self.tree(&level.body, slice);
        }
        let edge = self.edge(&tile, &level.body, slice)?;
        let one_step = |writer: &mut Self| writer.tree(&level.body, slice);
        let partial = |writer: &mut Self| match &edge {
            Some(edge) => writer.as_far_as(
                &tile.clamped(edge.sides.clone()),
                &edge.usable,
                last,
                slice,
                |writer, end| writer.run_edge(&tile, edge, end),
                one_step,
            ),
            None => one_step(writer),
        };
        self.as_far_as(
            &tile,
            &full,
            last,
            slice,
            |writer, end| writer.run_full(&tile, end, &full),
            partial,
        )
    }

    /// If the current step is in `usable`, runs `fast` on to the last one that is; else `slow`.
    fn as_far_as(
        &mut self,
        tile: &Tile,
        usable: &Set,
        last: &Poly,
        slice: &Slice,
        fast: impl FnOnce(&mut Self, u32) -> Result<()>,
        slow: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (end, counter, here) = (self.new_var(), Atom::Var(tile.run), Poly::var(tile.run));
        self.confine(end, [&(here.clone() + 1)]);
        let pieces = usable.gist(&slice.context).coalesce().compute_divs().pieces()?;
        let mut pieces = pieces.iter().map(Cond::from_piece).collect::<Result<Vec<_>>>()?;
        pieces.retain(|piece| {
            !piece.mentions(&|atom| {
                matches!(atom, Atom::Floor(..)) && atom.mentions(&|inner| *inner == counter)
            })
        });
        pieces.sort_by_key(|piece| {
            piece.clone().conjuncts().iter().filter(|part| matches!(part, Cond::Zero(_))).count()
        });
        if pieces.is_empty() {
            return slow(self);
        }
        let mut reach = here.clone() - 1;
        for piece in pieces.into_iter().take(MOST_PIECES) {
            let (_, mut ends) = piece.bounds_on(&counter);
            ends.push(last.clone());
            if !tile.kernel.packs.is_empty() {
                ends.push((here.floor(tile.kernel.panel.0) + 1) * tile.kernel.panel.0 - 1);
            }
            reach = Poly::select(piece, Poly::min(ends), reach);
        }
        self.push(Step::Assign(end, reach));
        if tile.kernel.is_gated {
            self.trim(tile, end)?;
        }
        let run = |writer: &mut Self| {
            fast(writer, end)?;
            writer.push(Step::Assign(tile.run, Poly::var(end)));
            Ok(())
        };
        self.choose(Cond::at_most(here, Poly::var(end)), run, slow)
    }

    fn tile<'k>(&self, kernel: &'k Rc<Kernel>, body: &Tree, run: u32) -> Result<Tile<'k>> {
        let sides: Vec<_> = body.paths().swap_remove(0).1.into_iter().cloned().collect();
        let number = |side: &Rc<Loop>| {
            self.loops
                .iter()
                .rev()
                .find(|(outer, _)| outer.plane == side.plane)
                .expect("its tile loop")
                .1
        };
        let find =
            |lanes: bool| sides.iter().find(|side| matches!(side.role, Role::Lanes) == lanes);
        let mut rows: Vec<_> = self
            .loops
            .iter()
            .filter(|(level, _)| level.tile == 1)
            .map(|(level, var)| (&level.plane, Poly::var(*var)))
            .collect();
        rows.extend(
            find(false)
                .map(|side| (&side.plane, Poly::var(number(side)) * kernel.height + Poly::iter(0))),
        );
        rows.extend(
            find(true)
                .map(|side| (&side.plane, Poly::var(number(side)) * kernel.width + Poly::iter(1))),
        );
        let point = |statement: &usize| {
            let depth = self.model.statements[*statement].depth();
            let is_linear = |(row, _): &&(&crate::plan::Hyperplane, Poly)| {
                !row[statement].mentions(&|atom| matches!(atom, Atom::Floor(..)))
            };
            let rows: Vec<_> = rows.iter().filter(is_linear).collect();
            let steps = directions(
                &rows.iter().map(|(row, _)| linear(&row[statement], depth)).collect::<Vec<_>>(),
                depth,
            )?;
            let iterator = |dim: usize| {
                rows.iter()
                    .zip(&steps)
                    .map(|((row, value), step)| {
                        (value.clone() - row[statement].constant()) * step[dim]
                    })
                    .sum()
            };
            Some((0..depth).map(iterator).collect())
        };
        let points = kernel
            .main
            .iter()
            .map(point)
            .collect::<Option<_>>()
            .ok_or_else(|| Refusal::internal("a register tile has gaps"))?;
        Ok(Tile {
            kernel,
            run,
            row_tile: find(false).map(number),
            lane_tile: find(true).map(number),
            points,
            limits: None,
            silenced: HashMap::new(),
            sides,
        })
    }

    /// The values of the variables at which the tile holds all its main instances, nothing else,
    /// and no dependence between lanes.
    fn full_tiles(&self, tile: &Tile, body: &Tree, slice: &Slice) -> Result<Set> {
        let (kernel, mut full) = (tile.kernel, Set::everything(0).params());
        for (statement, point) in kernel.main.iter().zip(&tile.points) {
            let mut inside = Vec::new();
            for piece in self.interior(*statement, slice).compute_divs().coalesce().pieces()? {
                inside
                    .push(tile.throughout(&Cond::from_piece(&piece)?.map(&|poly| poly.at(point))));
            }
            full = full.intersect(&Cond::any(inside).to_isl(0).params());
        }
        full = self.without_others(full.intersect(&slice.context).coalesce(), tile, body, slice);
        if kernel.checks_lanes {
            full = full.subtract(&self.entangled(tile, slice)?).coalesce();
        }
        Ok(full)
    }

    /// `tiles` without those that hold an instance of a statement other than the main ones.
    pub fn without_others(&self, tiles: Set, tile: &Tile, body: &Tree, slice: &Slice) -> Set {
        let others =
            body.statements().into_iter().filter(|other| !tile.kernel.main.contains(other));
        others.fold(tiles, |left, other| {
            left.subtract(&slice.instances[&other].params().remove_divs()).coalesce()
        })
    }

    /// The tiles in which two lanes of one row touch a cell that one of them writes.
    fn entangled(&self, tile: &Tile, slice: &Slice) -> Result<Set> {
        let time = |statement: usize| {
            function(
                self.model.statements[statement].depth(),
                tile.sides.iter().map(|side| &side.plane[&statement]),
            )
        };
        let dims = tile.sides.len();
        let any = Map::everything(dims, dims).agreeing(dims - 1);
        let other_lane = any.subtract(&any.agreeing(dims));
        let uses: Vec<_> = tile
            .kernel
            .main
            .iter()
            .flat_map(|&own| self.model.accesses(own).into_iter().map(move |access| (own, access)))
            .collect();
        let mut tiles = Set::nothing(0).params();
        for (a, b) in uses.iter().flat_map(|a| uses.iter().map(move |b| (a, b))) {
            if a.1.array == b.1.array && (a.1.writes() || b.1.writes()) {
                let pairs = conflicts(self.model, a, b).intersect(
                    &time(a.0).apply_range(&other_lane).apply_range(&time(b.0).reverse()),
                );
                let here = pairs
                    .intersect_domain(&slice.instances[&a.0])
                    .intersect_range(&slice.instances[&b.0]);
                tiles = tiles.union(&here.domain().params().remove_divs()).coalesce();
            }
        }
        Ok(tiles)
    }

    /// The written cells that can stay in registers: for the whole run, and for one step of it.
    pub fn holdable(&self, tile: &Tile, full: &Set) -> Result<[Vec<(usize, Cell)>; 2]> {
        let accesses = tile.kernel.main.iter().enumerate().flat_map(|(position, &own)| {
            self.model.accesses(own).into_iter().map(move |each| (position, each))
        });
        let accesses: Vec<_> = accesses.collect();
        let mut holdable = [Vec::new(), Vec::new()];
        'cells: for (position, access) in accesses.iter().filter(|(_, access)| {
            access.mode == Mode::Write || (access.writes() && tile.kernel.is_gated)
        }) {
            let (cell, array) = (&self.model.nodes[access.cell], &self.model.arrays[access.array]);
            let subscripts = tile.subscripts(*position, cell);
            let moves = |atom: Atom| subscripts.iter().any(|subscript| subscript.has(&atom));
            let scope = match (moves(Atom::Var(tile.run)), moves(Atom::Iter(0))) {
                (false, _) => 0,
                (true, false) if tile.kernel.height > 1 => 1,
                _ => continue,
            };
            let is_linear = subscripts.iter().all(|each| {
                !each.mentions(&|atom| {
                    !matches!(atom, Atom::Iter(_) | Atom::Var(_) | Atom::Param(_))
                })
            });
            let rows_apart = !moves(Atom::Iter(0))
                || subscripts
                    .iter()
                    .any(|each| each.has(&Atom::Iter(0)) && !each.has(&Atom::Iter(1)));
            let plain = access.only.as_bool() == Some(true)
                && self.model.statements[tile.kernel.main[*position]]
                    .effects
                    .iter()
                    .all(|effect| effect.when.is_none() || tile.kernel.is_gated);
            if !(is_linear && rows_apart && plain) || matches!(array.storage, Storage::Errno) {
                continue;
            }
            for (theirs, other) in accesses.iter().filter(|(_, other)| other.array == access.array)
            {
                let other = &self.model.nodes[other.cell];
                if other.pointer.is_some()
                    || other.ty != cell.ty
                    || other.ty.bytes() != array.element_bytes
                {
                    continue 'cells;
                }
                let theirs = tile.subscripts(*theirs, other);
                if theirs != subscripts
                    && !tile
                        .cells(&subscripts)
                        .intersect_params(full)
                        .is_disjoint(&tile.cells(&theirs))?
                {
                    continue 'cells;
                }
            }
            holdable[scope].push((*position, cell.clone()));
        }
        Ok(holdable)
    }

    /// Keeps the cells in registers while `write` adds its steps.
    fn holding(
        &mut self,
        tile: &Tile,
        cells: &[(usize, Cell)],
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (outer, mut taken) = (self.held.len(), Vec::new());
        for (position, cell) in cells {
            for (row, chunk) in tile.places() {
                let mut instance = tile.instance(*position, row, chunk);
                let location = instance.location(cell);
                if self.held.iter().all(|(held, _)| *held != location) {
                    let (register, value) =
                        (self.register(location.shape), self.read(cell, &mut instance)?);
                    self.push(Step::Set(register, value.temp));
                    self.held.push((location, register));
                    taken.push((cell, instance, register));
                }
            }
        }
        write(self)?;
        self.held.truncate(outer);
        for (cell, mut instance, register) in taken {
            let mut value =
                Value { temp: self.define(Rvalue::Get(register)), wide: register.shape.lanes > 1 };
            // LLVM would join scalar sums into a vector, and build its operands lane by lane.
            if !value.wide && matches!(cell.ty, Type::Float { .. }) {
                value.temp = self.define(Rvalue::Fence(value.temp));
            }
            self.write(cell, value, None, &mut instance)?;
        }
        Ok(())
    }

    /// The tile from the current step to the one in the variable `end`.
    fn run_full(&mut self, tile: &Tile, end: u32, full: &Set) -> Result<()> {
        let [for_run, for_step] = self.holdable(tile, full)?;
        let panels = self.fill_panels(tile, end)?;
        for (position, cell) in &for_run {
            self.prefetch_next(tile, *position, cell);
        }
        self.holding(tile, &for_run, |writer| {
            if let Some(dot) = writer.dot(tile) {
                return writer.run_dots(dot, tile, end, &panels);
            }
            let kind = if panels.is_empty() {
                LoopKind::Final
            } else {
                LoopKind::Unrolled(PACKED_UNROLLING)
            };
            let carried = if for_step.is_empty() { writer.load_carried(tile)? } else { Vec::new() };
            writer.along(tile, Poly::var(tile.run), end, kind, |writer| {
                writer.prefetch_panels(tile, &panels);
                writer.carrying(tile, &carried, |writer| {
                    writer.holding(tile, &for_step, |writer| writer.step(tile, &panels))
                })
            })
        })
    }

    /// All instances of the tile at the current step.
    pub fn step(&mut self, tile: &Tile, panels: &[Panel]) -> Result<()> {
        if tile.kernel.is_gated {
            return self.gated_step(tile, panels);
        }
        for row in 0..tile.kernel.height {
            for position in 0..tile.kernel.main.len() {
                for chunk in 0..tile.chunks() {
                    let mut instance = tile.instance(position, row, chunk);
                    instance.packed =
                        self.packed_operands(tile, panels, instance.statement, row, chunk);
                    self.instance(&instance)?;
                }
            }
        }
        Ok(())
    }

    /// The accumulators are loaded before anything else can start, so those of the next tile are
    /// fetched during this one.
    fn prefetch_next(&mut self, tile: &Tile, position: usize, cell: &Cell) {
        let bytes = tile.kernel.width * cell.ty.bytes();
        for row in
            (0..tile.kernel.height).filter(|_| tile.row_tile.is_some() && tile.lane_tile.is_some())
        {
            for chunk in (tile.chunks()..2 * tile.chunks())
                .rev()
                .step_by((tile.chunks() * crate::target::LINE_BYTES / bytes).max(1) as usize)
            {
                self.prefetch(
                    cell,
                    &tile.instance(position, row, 0),
                    &tile.instance(position, row, chunk),
                );
            }
        }
    }

    /// Prefetches the cell of the last lane of `ahead`, which need not exist, if it lies at a
    /// constant distance from that of `now`. So no row pointer is loaded that the original does not.
    pub fn prefetch(&mut self, cell: &Cell, now: &Instance, ahead: &Instance) {
        let at = |point: &Vec<Poly>| self.address(now.statement, cell, point);
        let (start, ahead) = (at(&now.points[0]), at(ahead.points.last().expect("a lane")));
        let distance = (ahead.offset.clone() - &start.offset).as_constant();
        if ahead.base == start.base && distance.is_some_and(|bytes| bytes != 0) {
            self.push(Step::Prefetch(ahead));
        }
    }

    /// A loop of the running variable from `first` to `end`, which leaves it as it was.
    pub fn along(
        &mut self,
        tile: &Tile,
        first: Poly,
        end: u32,
        kind: LoopKind,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (saved, counter) = (self.new_var(), self.new_var());
        self.confine(saved, [&Poly::var(end)]);
        self.confine(counter, [&Poly::var(end)]);
        self.push(Step::Assign(saved, Poly::var(tile.run)));
        let body = self.body(|writer| {
            writer.push(Step::Assign(tile.run, Poly::var(counter)));
            write(writer)
        })?;
        self.push(Step::For { var: counter, first, last: Poly::var(end), step: 1, kind, body });
        self.push(Step::Assign(tile.run, Poly::var(saved)));
        Ok(())
    }
}
