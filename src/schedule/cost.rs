//! The cost model: cycles for a whole schedule, from arithmetic, cache traffic and allocation.

use super::basis::{Vector, directions, linear};
use super::compute::{self, Axes, Inner, Variation};
use super::profile::{Profile, Touch};
use super::tree::{Carry, Loop, Role, Tree};
use crate::int::Poly;
use crate::model::{Access, ArrayId, Axis, Model, Storage};
use crate::storage::folding;
use crate::target::{LINE_BYTES, Target};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Cycles to bring a line into each cache level when it is prefetched, and when it is not.
const STREAMED_LINE: [f64; 3] = [1.0, 2.0, 6.0];
const SCATTERED_LINE: [f64; 3] = [2.0, 8.0, 30.0];
/// The share of a cache that one loop's data can count on.
const USABLE_CACHE: f64 = 0.8;
/// The prefetcher follows this many rows at once, and needs this many bytes of each.
const STREAMS: f64 = 24.0;
const RAMP_BYTES: f64 = 256.0;
/// Cycles per byte of fresh memory: page faults and clearing.
const FRESH_BYTE: f64 = 0.5;

pub struct Estimator<'a> {
    pub model: &'a Model<'a>,
    pub target: &'a Target,
    pub profiles: Vec<Profile>,
    /// The arrays whose size depends on the schedule, with their uses.
    pub foldable: BTreeMap<ArrayId, Vec<(usize, Access)>>,
    /// The most memory that the new code may take.
    pub room: f64,
}

/// A statement at its place in a schedule.
pub struct Placed<'a> {
    pub statement: usize,
    profile: &'a Profile,
    pub path: Vec<&'a Rc<Loop>>,
    /// Per loop, the step of the iterators; zero for a loop over tiles.
    pub directions: Vec<Vector>,
    /// Per loop and level, how many values its row takes within the loop at that level.
    spans: Vec<Vec<f64>>,
}

/// Accesses that cover the same cells, up to a shift.
struct Footprint {
    lengths: Vec<f64>,
    offsets: Vec<(i128, i128)>,
    bytes: f64,
    writes: bool,
    /// How often the loop runs that covers it.
    visits: f64,
    /// The contiguous bytes and the number of such runs in one iteration of that loop.
    run: (f64, f64),
}

impl<'a> Placed<'a> {
    pub fn new(statement: usize, profile: &'a Profile, path: Vec<&'a Rc<Loop>>) -> Self {
        let depth = profile.extents.len();
        let rows: Vec<_> = path.iter().map(|level| linear(&level.row[&statement], depth)).collect();
        let plain: Vec<_> = path
            .iter()
            .zip(&rows)
            .map(|(level, row)| if level.tile == 1 { row.clone() } else { vec![0; depth] })
            .collect();
        let directions = directions(&plain, depth).unwrap_or(plain);
        let spans = (0..path.len()).map(|own| {
            let tile = |outer: usize| {
                if rows[outer] == rows[own] { path[outer].tile as f64 } else { f64::INFINITY }
            };
            (0..=path.len())
                .map(|level| (0..level).map(tile).fold(f64::INFINITY, f64::min))
                .collect()
        });
        Self { statement, profile, spans: spans.collect(), path, directions }
    }

    /// How many values each iterator takes within one run of the loop at `level`.
    fn extents(&self, level: usize) -> Vec<f64> {
        let extent = |(dim, &whole): (usize, &f64)| {
            let moving = (0..self.path.len()).filter(|&own| self.directions[own][dim] != 0);
            whole.min(
                1.0 + moving
                    .map(|own| {
                        self.directions[own][dim].abs() as f64 * (self.spans[own][level] - 1.0)
                    })
                    .sum::<f64>(),
            )
        };
        self.profile.extents.iter().enumerate().map(extent).collect()
    }

    /// The step of the plain loop at `own`, and how often it is taken within the loop at `level`.
    fn axis(&self, own: usize, level: usize) -> (Vector, f64) {
        let steps =
            self.directions[own].iter().zip(&self.profile.extents).filter(|(step, _)| **step != 0);
        let whole =
            steps.map(|(step, extent)| extent / step.abs() as f64).reduce(f64::min).unwrap_or(1.0);
        (self.directions[own].clone(), whole.min(self.spans[own][level]).max(1.0))
    }

    /// The loops of the register tile that starts at the loop `run`.
    pub fn axes(&self, run: usize) -> Axes {
        let find =
            |wanted: fn(&Role) -> bool| self.path.iter().position(|level| wanted(&level.role));
        // The lengths within a cache tile: the loops over register tiles come right before `run`.
        let axis = |own: Option<usize>| match own {
            Some(own) => {
                let tiles =
                    (0..=run).rev().find(|&level| self.path[level].row == self.path[own].row);
                self.axis(own, tiles.unwrap_or(run))
            }
            None => (vec![0; self.profile.extents.len()], 1.0),
        };
        let (jam, lanes) = (
            axis(find(|role| matches!(role, Role::Jam))),
            axis(find(|role| matches!(role, Role::Lanes))),
        );
        Axes {
            run: if self.path[run].tile > 1 { lanes.clone() } else { self.axis(run, run) },
            jam,
            lanes,
        }
    }
}

fn lengths(touch: &Touch, extents: &[f64]) -> Vec<f64> {
    let length = |(factors, _): &(Vector, i128)| {
        1.0 + factors
            .iter()
            .zip(extents)
            .map(|(factor, extent)| factor.abs() as f64 * (extent - 1.0))
            .sum::<f64>()
    };
    let mut lengths: Vec<f64> = touch.subscripts.iter().map(length).collect();
    if touch.free_layout {
        lengths.sort_by(f64::total_cmp);
    }
    // A diagonal has as many rows as cells.
    let moving = |dim: &usize| touch.subscripts.iter().any(|(factors, _)| factors[*dim] != 0);
    let cells: f64 = (0..extents.len()).filter(moving).map(|dim| extents[dim]).product();
    if let [outer @ .., last] = &mut lengths[..]
        && outer.iter().product::<f64>() >= cells
    {
        *last = 1.0;
    }
    lengths
}

/// The bytes of a row and the number of rows.
fn runs(lengths: &[f64], bytes: f64) -> (f64, f64) {
    lengths
        .split_last()
        .map_or((bytes, 1.0), |(last, outer)| (last * bytes, outer.iter().product()))
}

impl Footprint {
    fn lines(&self) -> f64 {
        let widened: Vec<_> = self
            .lengths
            .iter()
            .zip(&self.offsets)
            .map(|(length, (low, high))| length + (high - low).min(8) as f64)
            .collect();
        let (run, count) = runs(&widened, self.bytes);
        (run / LINE_BYTES as f64).ceil() * count
    }
}

impl<'a> Estimator<'a> {
    pub fn new(
        model: &'a Model<'a>,
        target: &'a Target,
        profiles: Vec<Profile>,
        room: f64,
    ) -> Self {
        let folds = |&array: &ArrayId| match &model.arrays[array].storage {
            Storage::Buffer(buffer) => buffer.foldable,
            Storage::Memory(memory) => memory.dead,
            _ => false,
        };
        let foldable = model
            .array_ids()
            .filter(folds)
            .map(|array| (array, model.uses(array)))
            .filter(|(_, uses)| !uses.is_empty())
            .collect();
        Self { model, target, profiles, foldable, room }
    }

    pub fn place<'t>(&'t self, tree: &'t Tree) -> Vec<Placed<'t>> {
        tree.paths()
            .into_iter()
            .map(|(statement, path)| Placed::new(statement, &self.profiles[statement], path))
            .collect()
    }

    /// The cycles of `tree`. The original program is `as_written`: its own arrays are not folded,
    /// and it is not vectorized if it reloads its sizes.
    pub fn cycles(&self, tree: &Tree, as_written: bool) -> f64 {
        let placed = self.place(tree);
        let mut sizes = BTreeMap::new();
        let mut total = 0.0;
        for (&array, uses) in self.foldable.iter().filter(|(_, uses)| {
            placed.iter().any(|each| uses.iter().any(|used| used.0 == each.statement))
        }) {
            let is_ours = matches!(self.model.arrays[array].storage, Storage::Buffer(_));
            let size = self.bytes(uses, (is_ours || !as_written).then_some(tree));
            total += size * FRESH_BYTE * if is_ours && size > self.room { 1e6 } else { 1.0 };
            sizes.insert(array, size);
        }
        let vectorizable = !(as_written && self.model.reloads_sizes);
        total += placed
            .iter()
            .map(|each| each.profile.instances * self.arithmetic(each, &placed, vectorizable))
            .sum::<f64>();
        let all: Vec<_> = placed.iter().collect();
        total + (0..3).map(|cache| self.traffic(&all, 0, cache, &sizes)).sum::<f64>()
    }

    /// The size of a foldable array, folded under `tree`.
    fn bytes(&self, uses: &[(usize, Access)], tree: Option<&Tree>) -> f64 {
        let folds = tree.map(|tree| folding(self.model, uses, tree).axes);
        let of_use = |(statement, access): &(usize, Access)| {
            let profile = &self.profiles[*statement];
            let touch = &profile.touches[&access.cell];
            let length = |(dim, (factors, _)): (usize, &(Vector, i128))| match folds
                .as_ref()
                .and_then(|folds| folds[dim].as_ref())
            {
                Some(Axis::Folded { size, .. }) => *size as f64,
                _ => factors
                    .iter()
                    .zip(&profile.extents)
                    .map(|(factor, extent)| factor.abs() as f64 * extent)
                    .sum::<f64>()
                    .max(1.0),
            };
            touch.subscripts.iter().enumerate().map(length).product::<f64>() * touch.bytes
        };
        uses.iter().map(of_use).fold(0.0, f64::max)
    }

    fn arithmetic(&self, placed: &Placed, all: &[Placed], vectorizable: bool) -> f64 {
        let (statement, profile) = (placed.statement, placed.profile);
        for (run, level) in placed.path.iter().enumerate() {
            if let Role::Run(kernel) = &level.role
                && kernel.main.contains(&statement)
            {
                let axes = placed.axes(run);
                return compute::tiled(
                    self.model,
                    self.target,
                    statement,
                    profile,
                    kernel,
                    &axes,
                    &Variation::new(self.model, profile, &axes),
                );
            }
        }
        let moves = |&own: &usize| placed.directions[own].iter().any(|&step| step != 0);
        let Some(own) = (0..placed.path.len()).rev().find(moves) else { return 1.0 };
        let (direction, length) = placed.axis(own, own);
        let level = placed.path[own];
        let neighbours: Vec<_> = all
            .iter()
            .filter(|other| other.path.get(own).is_some_and(|theirs| Rc::ptr_eq(theirs, level)))
            .collect();
        let written = |array| {
            neighbours.iter().any(|other| {
                other.profile.touches.values().any(|touch| touch.writes && touch.array == array)
            })
        };
        let (carry, is_inner) = if let Role::Inner(carry) = level.role {
            (carry, true)
        } else {
            (Carry::Nothing, false)
        };
        let vectorizable = vectorizable
            && is_inner
            && neighbours.iter().all(|other| other.profile.element_bytes.is_some());
        compute::plain(
            self.model,
            self.target,
            statement,
            profile,
            &Inner { direction: &direction, length, carry, vectorizable, written: &written },
        )
    }

    /// What `group` touches in one run of its loop at `level`.
    fn footprints(&self, group: &[&Placed], level: usize) -> Vec<(ArrayId, Footprint)> {
        let mut found = Vec::<(ArrayId, Footprint)>::new();
        for placed in group {
            let at = |level: usize| placed.extents(level.min(placed.path.len()));
            let (extents, inner) = (at(level), at(level + 1));
            let packs = placed.path.iter().any(|own| matches!(&own.role, Role::Run(kernel) if !kernel.packs.is_empty()));
            let visits = placed.profile.instances / extents.iter().product::<f64>();
            for touch in
                placed.profile.touches.values().filter(|touch| !touch.subscripts.is_empty())
            {
                let own = lengths(touch, &extents);
                let alike = |other: &Footprint| {
                    other.lengths.iter().zip(&own).all(|(a, b)| (a / b - 1.0).abs() < 0.1)
                };
                match found.iter_mut().find(|(array, other)| *array == touch.array && alike(other))
                {
                    Some((_, other)) => {
                        other.offsets.iter_mut().zip(&touch.subscripts).for_each(
                            |(range, (_, own))| *range = (range.0.min(*own), range.1.max(*own)),
                        );
                        (other.writes, other.visits) =
                            (other.writes || touch.writes, other.visits.max(visits));
                    }
                    None => {
                        let offsets = touch
                            .subscripts
                            .iter()
                            .map(|(_, constant)| (*constant, *constant))
                            .collect();
                        let run = if packs && !touch.writes { (f64::INFINITY, 1.0) } else { runs(&lengths(touch, &inner), touch.bytes) };
                        found.push((
                            touch.array,
                            Footprint {
                                lengths: own,
                                offsets,
                                bytes: touch.bytes,
                                writes: touch.writes,
                                visits,
                                run,
                            },
                        ));
                    }
                }
            }
        }
        found
    }

    /// The cycles spent filling one cache for the statements of `group`, which share `level` loops.
    fn traffic(
        &self,
        group: &[&Placed],
        level: usize,
        cache: usize,
        sizes: &BTreeMap<ArrayId, f64>,
    ) -> f64 {
        let capacity = self.target.caches[cache] as f64 * USABLE_CACHE;
        let size = |array: &ArrayId| sizes.get(array).copied().unwrap_or(f64::INFINITY);
        let together = |a: &&Placed, b: &&Placed| {
            a.path.get(level).zip(b.path.get(level)).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
        };
        let of_part = |part: &[&Placed]| {
            let held = |(array, each): &(ArrayId, Footprint)| {
                (each.lines() * LINE_BYTES as f64).min(size(array))
            };
            if part[0].path.len() > level
                && self.footprints(part, level + 1).iter().map(held).sum::<f64>() > capacity
            {
                return self.traffic(part, level + 1, cache, sizes);
            }
            let fill = |(_, each): &(ArrayId, Footprint)| {
                let scattered =
                    if each.run.1 > STREAMS { (RAMP_BYTES / each.run.0).min(1.0) } else { 0.0 };
                let per_line = STREAMED_LINE[cache]
                    + scattered * (SCATTERED_LINE[cache] - STREAMED_LINE[cache]);
                each.visits * each.lines() * per_line * if each.writes { 1.5 } else { 1.0 }
            };
            self.footprints(part, level)
                .iter()
                .filter(|(array, _)| size(array) > capacity / 2.0)
                .map(fill)
                .sum()
        };
        group.chunk_by(together).map(of_part).sum()
    }

    /// How badly the statements fare with `row` innermost; heavier rows belong further out.
    pub fn weight(&self, group: &[usize], rows: &[&BTreeMap<usize, Poly>], position: usize) -> f64 {
        let of_statement = |&statement: &usize| {
            let profile = &self.profiles[statement];
            let depth = profile.extents.len();
            let all: Vec<_> = rows.iter().map(|row| linear(&row[&statement], depth)).collect();
            let own = &all[position];
            let Some(direction) = directions(&all, depth).map(|mut all| all.swap_remove(position))
            else {
                return 0.0;
            };
            let distance = |touch: &Touch| {
                let first = touch
                    .steps(&direction)
                    .position(|step| step != 0)
                    .filter(|_| !touch.free_layout);
                first.map_or(0.0, |dim| {
                    (touch.subscripts.len() - dim) as f64 * if touch.writes { 2.0 } else { 1.0 }
                })
            };
            let followed =
                |touch: &Touch| touch.steps(own).any(|step| step != 0) && !touch.free_layout;
            let counts_time =
                own.iter().any(|&factor| factor != 0) && !profile.touches.values().any(followed);
            profile.instances
                * if counts_time { 1e3 } else { profile.touches.values().map(distance).sum() }
        };
        group.iter().map(of_statement).sum()
    }
}
