//! isl's scheduler, asked for one permutable band at a time.

use super::handle::{Answer, Argument, Here, Raw};
use super::{Dim, Id, Map, MultiAff, PwMultiAff, Set, Space, UnionMap, UnionSet, current, spend};
use crate::refusal::Result;

handles! { Constraints = "schedule_constraints", Node = "schedule_node" }
handles! { Schedule = "schedule" }
constructors! { Constraints = "schedule_constraints": on_domain(domain: &UnionSet); }
methods! { Constraints = "schedule_constraints":
    take set_validity(edges: &UnionMap) -> Constraints;
    take set_proximity(edges: &UnionMap) -> Constraints;
    take compute_schedule() -> Schedule;
}
methods! { Schedule = "schedule": keep get_root() -> Node; }
methods! { Node = "schedule_node":
    take first_child() -> Node;
    keep get_type() -> Result<usize>;
    keep band_get_partial_schedule_union_map() -> UnionMap;
}
methods! { UnionMap = "union_map": take intersect_domain(domain: &UnionSet) -> UnionMap; }
constructors! { Map = "map": from_union_map(map: &UnionMap); }

unsafe extern "C" {
    fn isl_options_set_schedule_max_coefficient(context: Raw, value: i32) -> i32;
    fn isl_options_set_schedule_max_constant_term(context: Raw, value: i32) -> i32;
    fn isl_options_set_schedule_whole_component(context: Raw, value: i32) -> i32;
    fn isl_options_set_schedule_treat_coalescing(context: Raw, value: i32) -> i32;
}

const BAND: usize = 0;
/// Larger skews and shifts only arise from loops of constant length, which they would coalesce.
const MAX_COEFFICIENT: i32 = 4;
const MAX_SHIFT: i32 = 16;

/// A relation between the instances of two statements, given by their position.
pub type Edge = (usize, usize, Map);

fn name(statement: usize) -> Id {
    Id::new(&format!("S{statement}"))
}

fn united(edges: &[Edge]) -> UnionMap {
    edges.iter().fold(UnionMap::nothing(), |all, (from, to, map)| {
        all.add_map(&map.set_tuple_id(Dim::In, &name(*from)).set_tuple_id(Dim::Out, &name(*to)))
    })
}

/// Per statement, the rows of a band over all the statements that no `validity` edge runs against
/// and that keeps `proximity` edges short. `None` if there is no such band.
pub fn outermost_band(
    depths: &[usize],
    validity: &[Edge],
    proximity: &[Edge],
) -> Result<Option<Vec<MultiAff>>> {
    unsafe {
        isl_options_set_schedule_max_coefficient(current(), MAX_COEFFICIENT);
        isl_options_set_schedule_max_constant_term(current(), MAX_SHIFT);
        isl_options_set_schedule_whole_component(current(), 1);
        isl_options_set_schedule_treat_coalescing(current(), 0);
    }
    let instances = |s: usize| Set::universe(&Space::of_set(depths[s])).set_tuple_id(&name(s));
    let nothing = UnionSet::empty_ctx(Here);
    let domain = (0..depths.len()).fold(nothing.clone(), |all, s| all.add_set(&instances(s)));
    let problem = Constraints::on_domain(&domain).set_validity(&united(validity));
    let node =
        problem.set_proximity(&united(proximity)).compute_schedule().get_root().first_child();
    // The scheduler gives up on some problems; only a spent budget is a reason to stop.
    if node.get_type().ok() != Some(BAND) {
        return spend(1).map(|()| None);
    }
    let band = node.band_get_partial_schedule_union_map();
    let mut rows = Vec::new();
    for statement in 0..depths.len() {
        let own = band.intersect_domain(&nothing.add_set(&instances(statement)));
        match &PwMultiAff::from_map(&Map::from_union_map(&own)).pieces()?[..] {
            [(_, function)] => rows.push(function.clone()),
            _ => return Ok(None),
        }
    }
    Ok(Some(rows))
}
