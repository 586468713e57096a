//! Where the values come from that reads of some arrays get, in the order of a model's statements.

use super::ensure;
use crate::int::{Poly, function};
use crate::isl::{Dim, Id, Map, Set, UnionMap, last_writes};
use crate::model::{ArrayId, CellId, Effect, Model, Node};
use crate::refusal::Result;
use std::collections::BTreeSet;

/// Values pass through this many copies at most: one for each loop that an array is private to.
pub const MOST_COPIES: usize = crate::limits::DEPTH;

/// What a written value is known as.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The result of this effect of this statement of the original model.
    Effect(usize, usize),
    /// Whatever it was where it is copied from.
    Copy,
}

pub struct Dataflow<'a> {
    model: &'a Model,
    arrays: &'a BTreeSet<ArrayId>,
    reads: UnionMap,
    writes: UnionMap,
    times: UnionMap,
    /// From each cell to its value at the start.
    initial: UnionMap,
    /// From each write of a copy to its read, and the reads themselves.
    copies: UnionMap,
    /// From each other write to what its value is known as.
    origins: UnionMap,
    /// The reads that were asked about, each to itself.
    asked: UnionMap,
}

fn named(map: &Map, from: &str, to: &str) -> Map {
    map.set_tuple_id(Dim::In, &Id::new(from)).set_tuple_id(Dim::Out, &Id::new(to))
}

fn identity(dims: usize) -> Map {
    Map::everything(dims, dims).agreeing(dims)
}

impl<'a> Dataflow<'a> {
    pub fn new(model: &'a Model, arrays: &'a BTreeSet<ArrayId>) -> Self {
        let [reads, writes, times, initial, copies, origins, asked] =
            [(); 7].map(|()| UnionMap::nothing());
        let mut flow =
            Self { model, arrays, reads, writes, times, initial, copies, origins, asked };
        for array in arrays.iter().filter(|array| array.index() < model.arrays.len()) {
            let (name, cells) =
                (format!("I{}", array.index()), identity(model.arrays[*array].rank));
            flow.initial =
                flow.initial.add_map(&named(&cells, &format!("A{}", array.index()), &name));
            flow.origins = flow.origins.add_map(&named(&cells, &name, &name));
        }
        flow
    }

    fn place(&mut self, name: &str, dims: usize, mut time: Vec<Poly>) {
        let deepest = self.model.statements.iter().map(|each| each.depth()).max().unwrap_or(0);
        time.resize(2 * deepest + 2, Poly::default());
        self.times =
            self.times.add_map(&function(dims, &time).set_tuple_id(Dim::In, &Id::new(name)));
    }

    /// An effect reads before it writes.
    fn access(
        &mut self,
        name: &str,
        (statement, position): (usize, usize),
        cell: CellId,
        instances: &Set,
        writes: bool,
    ) -> Result<()> {
        let (cell, depth) = (&self.model.nodes[cell], self.model.statements[statement].depth());
        let array = &self.model.arrays[cell.array];
        let is_one_cell =
            cell.pointer.is_none() && (array.rank == 0 || cell.ty.bytes() == array.element_bytes);
        ensure(is_one_cell, || {
            format!("moves cells of '{}', which cannot be told apart", array.name)
        })?;
        let cells = function(depth, &cell.subscripts).intersect_domain(instances);
        let accesses = if writes { &mut self.writes } else { &mut self.reads };
        *accesses = accesses.add_map(&named(&cells, name, &format!("A{}", cell.array.index())));
        let step = 2 * position + usize::from(writes);
        self.place(
            name,
            depth,
            [self.model.original_time(statement), vec![(step as i128).into()]].concat(),
        );
        Ok(())
    }

    pub fn write(
        &mut self,
        (statement, position, effect): (usize, usize, &Effect),
        instances: &Set,
        origin: Origin,
    ) -> Result<()> {
        if !self.arrays.contains(&self.model.nodes[effect.cell].array) {
            return Ok(());
        }
        let (name, same) = (
            format!("W{statement}_{position}"),
            identity(self.model.statements[statement].depth()),
        );
        self.access(&name, (statement, position), effect.cell, instances, true)?;
        match (origin, &self.model.nodes[effect.value]) {
            (Origin::Effect(statement, position), _) => {
                self.origins =
                    self.origins.add_map(&named(&same, &name, &format!("E{statement}_{position}")));
            }
            (Origin::Copy, &Node::Read(cell)) if effect.when.is_none() => {
                let read = format!("C{statement}_{position}");
                self.access(&read, (statement, position), cell, instances, false)?;
                self.copies = self.copies.add_map(&named(&same, &name, &read));
            }
            (Origin::Copy, _) => {
                ensure(false, || format!("adds or drops a computation in S{statement}"))?
            }
        }
        Ok(())
    }

    /// Several reads may share a name, for different instances of one effect.
    pub fn read(
        &mut self,
        name: &str,
        (statement, position, _): (usize, usize, &Effect),
        cell: CellId,
        instances: &Set,
    ) -> Result<()> {
        // Effects that stand for one effect of the original differ in their time.
        let own = format!("{name}_{position}");
        self.asked = self.asked.add_map(&named(
            &identity(self.model.statements[statement].depth()),
            name,
            &own,
        ));
        self.access(&own, (statement, position), cell, instances, false)
    }

    pub fn read_at_end(&mut self, array: ArrayId) {
        let (name, rank) = (format!("Z{}", array.index()), self.model.arrays[array].rank);
        let cells = identity(rank).intersect_params(&self.model.context);
        self.reads = self.reads.add_map(&named(&cells, &name, &format!("A{}", array.index())));
        self.asked = self.asked.add_map(&named(&cells, &name, &name));
        self.place(&name, rank, vec![(self.model.statements.len() as i128).into()]);
    }

    /// From each read to the origin of its value.
    pub fn sources(&self) -> Result<UnionMap> {
        let found = self.resolved()?;
        ensure(found.is_some(), || "passes a value along a chain of copies".into())?;
        Ok(found.expect("just ensured"))
    }

    /// The same, or nothing if a value passes through too many copies.
    pub fn resolved(&self) -> Result<Option<UnionMap>> {
        let written = last_writes(&self.reads, &self.writes, &self.times);
        // By subtraction, since isl's own remainder can lose the cells between strided writes.
        let last = written
            .union(&self.reads.subtract_domain(&written.domain()).apply_range(&self.initial));
        let (mut pending, mut found) = (self.asked.apply_range(&last), UnionMap::nothing());
        for _ in 0..=MOST_COPIES {
            found = found.union(&pending.apply_range(&self.origins));
            pending = pending.apply_range(&self.copies).apply_range(&last);
        }
        Ok(pending.is_empty()?.then_some(found))
    }

    /// Whether a read gets what the array held at the start.
    pub fn reads_initial(&self, array: ArrayId) -> Result<bool> {
        let (name, cells) =
            (format!("I{}", array.index()), identity(self.model.arrays[array].rank));
        let initial = UnionMap::nothing().add_map(&named(&cells, &name, &name));
        Ok(!self.sources()?.apply_range(&initial).is_empty()?)
    }
}
