//! isl's array dataflow analysis.

use super::UnionMap;
use super::handle::{Answer, Argument, Raw};

handles! { Accesses = "union_access_info", Flow = "union_flow" }
constructors! { Accesses = "union_access_info": from_sink(reads: &UnionMap); }
methods! { Accesses = "union_access_info":
    take set_must_source(writes: &UnionMap) -> Accesses;
    take set_schedule_map(times: &UnionMap) -> Accesses;
    take compute_flow() -> Flow;
}
methods! { Flow = "union_flow": keep get_must_dependence() -> UnionMap; }

/// From each instance in `reads` to the last instance in `writes` before it that has its cell.
pub fn last_writes(reads: &UnionMap, writes: &UnionMap, times: &UnionMap) -> UnionMap {
    let accesses = Accesses::from_sink(reads).set_must_source(writes).set_schedule_map(times);
    accesses.compute_flow().get_must_dependence().reverse()
}
