//! A small instance of a nest, projected onto two of its loops, with its dataflow and tiles.
//!
//! The instance is run point by point in the original order, noting who last wrote each cell.

use super::summary::distinct;
use crate::int::{Atom, Cond, Poly};
use crate::model::Model;
use crate::plan::Plan;
use crate::refusal::{Cause, Refusal, Result};
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Iterations per loop, by the depth of the nest.
const SIDES: [i128; 9] = [1, 12, 12, 9, 6, 5, 3, 3, 2];
const MOST_INSTANCES: usize = 20_000;
/// Real tiles are larger than the whole instance.
const TILE: i128 = 3;
/// More arrows than this hide each other; only those into one point are kept.
const MOST_ARROWS: usize = 500;

type Point = Vec<i128>;

/// Values for the parameters that the statement's domain or the context restricts.
struct Sizes {
    values: BTreeMap<u32, i128>,
    side: i128,
}

impl Sizes {
    /// Each parameter in turn gets the value nearest to `side` at which the statement still runs.
    fn new(model: &Model, statement: usize, side: i128) -> Result<Self> {
        let domain = &model.statements[statement].domain;
        let mut possible = domain.intersect_params(&model.context).params();
        let restricted = Cond::from_isl(&possible)?;
        let mut values = BTreeMap::new();
        for index in 0..model.params.len() as u32 {
            if !restricted.mentions(&|atom| *atom == Atom::Param(index)) {
                continue;
            }
            let near = (0..=side).flat_map(|gap| [side + gap, side - gap]);
            for value in near.chain((5..20).map(|power| 1 << power)) {
                let fixed =
                    possible.intersect(&Cond::zero(Poly::param(index) - value).to_isl(0).params());
                if !fixed.is_empty()? {
                    possible = fixed;
                    values.insert(index, value);
                    break;
                }
            }
        }
        Ok(Self { values, side })
    }

    fn of(&self, index: u32) -> i128 {
        self.values.get(&index).copied().unwrap_or(self.side)
    }

    fn atom(&self, atom: &Atom, point: &[i128]) -> Option<Poly> {
        match atom {
            Atom::Param(index) => Some(self.of(*index).into()),
            Atom::Iter(dim) => Some(point[*dim].into()),
            _ => None,
        }
    }

    fn value(&self, poly: &Poly, point: &[i128]) -> i128 {
        poly.substitute(&|atom| self.atom(atom, point)).constant()
    }

    fn holds(&self, condition: &Cond, point: &[i128]) -> bool {
        condition.substitute(&|atom| self.atom(atom, point)).as_bool() == Some(true)
    }
}

/// The instances within the first `side` iterations of each loop, in the original order.
fn instances(model: &Model, statements: &[usize], sizes: &Sizes) -> Result<Vec<(usize, Point)>> {
    let mut timed = Vec::new();
    for &statement in statements {
        let (own, time) = (&model.statements[statement], model.original_time(statement));
        let (domain, depth) = (Cond::from_isl(&own.domain)?, own.depth() as u32);
        for number in 0..sizes.side.pow(depth) {
            let point: Point =
                (0..depth).map(|dim| number / sizes.side.pow(dim) % sizes.side).collect();
            if sizes.holds(&domain, &point) {
                let time: Point = time.iter().map(|part| sizes.value(part, &point)).collect();
                timed.push((time, (statement, point)));
            }
        }
        if timed.len() > MOST_INSTANCES {
            return Err(Cause::TooManyToDraw.into());
        }
    }
    timed.sort();
    Ok(timed.into_iter().map(|(_, instance)| instance).collect())
}

/// The pairs of instances in which the second reads what the first wrote.
fn flows<'p>(
    model: &Model,
    instances: &'p [(usize, Point)],
    sizes: &Sizes,
) -> BTreeSet<[&'p Point; 2]> {
    let accesses: Vec<Vec<_>> = model
        .statements
        .iter()
        .map(|own| own.effects.iter().flat_map(|effect| model.accesses_of(effect)).collect())
        .collect();
    let (mut writers, mut found) = (BTreeMap::new(), BTreeSet::new());
    for (statement, point) in instances {
        for access in &accesses[*statement] {
            let cell = &model.nodes[access.cell];
            if cell.pointer.is_none() && sizes.holds(&access.only, point) {
                let subscripts: Point =
                    cell.subscripts.iter().map(|each| sizes.value(each, point)).collect();
                if access.writes() {
                    writers.insert((cell.array, subscripts), point);
                } else if let Some(&writer) = writers.get(&(cell.array, subscripts)) {
                    found.insert([writer, point]);
                }
            }
        }
    }
    found
}

/// What the page's template draws, in units of one iteration.
pub fn picture(model: &Model, plan: Option<&Plan>) -> Result<Value> {
    let all = || 0..model.statements.len();
    let deepest =
        all().max_by_key(|&own| (model.statements[own].depth(), Reverse(own))).unwrap_or(0);
    let busiest = plan.map_or(deepest, |plan| plan.busiest);
    let (own, depth) = (&model.statements[busiest], model.statements[busiest].depth());
    let sizes = Sizes::new(model, busiest, SIDES[depth.min(SIDES.len() - 1)])?;
    let neighbours: Vec<_> = all()
        .filter(|&other| {
            let other = &model.statements[other];
            other.common_depth(own) > 0 && other.depth() <= depth
        })
        .collect();
    let instances = instances(model, &neighbours, &sizes)?;
    let flows = flows(model, &instances, &sizes);

    let paths = plan.map(|plan| plan.tree.paths()).unwrap_or_default();
    let path = paths.iter().filter(|(own, _)| *own == busiest).flat_map(|(_, path)| path);
    let tiled: Vec<_> =
        path.filter(|level| level.tile > 1).map(|level| &level.plane[&busiest]).collect();
    let project = |point: &Point, [down, across]: [Option<usize>; 2]| {
        let at = |dim: Option<usize>| dim.map_or(Some(0), |dim| point.get(dim).copied());
        Some([at(across)?, at(down)?])
    };
    let arrows = |plane| {
        let ends = flows
            .iter()
            .filter_map(|[from, to]| Some([project(from, plane)?, project(to, plane)?]));
        ends.filter(|[from, to]| from != to).collect::<BTreeSet<_>>()
    };
    let planes =
        (0..depth).flat_map(|across| (0..across).map(move |down| [Some(down), Some(across)]));
    let interest = |plane: &[Option<usize>; 2]| {
        let is_tiled = |dim: &&usize| tiled.iter().any(|row| row.has(&Atom::Iter(**dim)));
        (
            !arrows(*plane).is_empty(),
            plane.iter().flatten().filter(is_tiled).count(),
            Reverse(*plane),
        )
    };
    let plane = planes.max_by_key(interest).unwrap_or([None, Some(0)]);

    // The loops that are not drawn stay at their first iteration, so that tiles keep their shape.
    let tile_of = |point: &Point| {
        let flat: Point =
            (0..depth).map(|dim| if plane.contains(&Some(dim)) { point[dim] } else { 0 }).collect();
        tiled.iter().map(|row| sizes.value(row, &flat).div_euclid(TILE)).collect::<Point>()
    };
    let points = instances.iter().filter(|(own, _)| *own == busiest);
    let points: BTreeMap<_, _> =
        points.filter_map(|(_, point)| Some((project(point, plane)?, tile_of(point)))).collect();
    let size = |axis: usize| {
        points
            .keys()
            .map(|point| point[axis] + 1)
            .max()
            .ok_or_else(|| Refusal::from(Cause::NothingToDraw))
    };
    let (width, height) = (size(0)?, size(1)?);
    let mut arrows = Vec::from_iter(arrows(plane));
    arrows.retain(|ends| ends.iter().all(|[x, y]| *x < width && *y < height));
    let focus = arrows
        .iter()
        .map(|[_, to]| *to)
        .min_by_key(|[x, y]| (2 * x - width).abs() + (2 * y - height).abs());
    if arrows.len() > MOST_ARROWS {
        arrows.retain(|[_, to]| Some(*to) == focus);
    }
    arrows.sort_by_key(|[_, to]| Some(*to) == focus);

    let tiles: BTreeSet<_> = points.values().collect();
    let dot = |(&[x, y], tile): (&[i128; 2], &Point)| {
        let ends = |next| points.get(&next).is_some_and(|other| other != tile);
        let number = tiles.iter().position(|&other| other == tile).filter(|_| tiles.len() > 1);
        json!({ "x": x, "y": y, "tile": number, "right": ends([x + 1, y]), "below": ends([x, y + 1]) })
    };
    let arrow = |&[from, to]: &[[i128; 2]; 2]| {
        // Arrows stop short of the dots, and long ones bend so as not to run through those between.
        let [start, end] = [from, to].map(|point| point.map(|part| part as f64));
        let (dx, dy) = (end[0] - start[0], end[1] - start[1]);
        let (inset, bend) = (0.16 / dx.hypot(dy), if dx.hypot(dy) > 1.5 { 0.15 } else { 0.0 });
        let at = |along: f64, aside: f64| {
            format!(
                "{:.2} {:.2}",
                start[0] + along * dx + aside * dy,
                start[1] + along * dy - aside * dx
            )
        };
        json!({ "path": format!("M{} Q{} {}", at(inset, 0.0), at(0.5, bend), at(1.0 - inset, 0.0)), "bold": Some(to) == focus })
    };
    let domain = Cond::from_isl(&own.domain.gist_params(&model.context))?;
    let used = (0..model.params.len() as u32)
        .filter(|&index| domain.mentions(&|atom| *atom == Atom::Param(index)));
    let [down, across] = plane.map(|dim| dim.map(|dim| model.counter_name(busiest, dim)));
    Ok(json!({
        "width": width, "height": height, "down": down, "across": across,
        "dots": points.iter().map(dot).collect::<Vec<_>>(),
        "arrows": arrows.iter().map(arrow).collect::<Vec<_>>(),
        "sizes": distinct(used.map(|index| format!("{} = {}", model.params[index as usize].name, sizes.of(index)))),
        "tile": (tiles.len() > 1).then_some(TILE),
    }))
}
