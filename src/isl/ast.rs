//! isl's AST generator.

use super::handle::{Answer, Argument, Here, Raw};
use super::{Dim, Id, Map, Set, UnionMap, Val, current};
use crate::refusal::Result;

handles! {
    Build = "ast_build", Node = "ast_node", NodeList = "ast_node_list", Expr = "ast_expr",
    IdList = "id_list",
}
constructors! { IdList = "id_list": alloc(context: Here, capacity: usize); }
methods! { IdList = "id_list": take add(id: &Id) -> IdList; }
constructors! { Build = "ast_build": from_context(context: &Set); }
methods! { Build = "ast_build":
    take set_iterators(names: &IdList) -> Build;
    take set_options(options: &UnionMap) -> Build;
}
methods! { Node = "ast_node":
    keep get_type() -> Result<usize>;
    keep for_get_iterator() -> Expr;
    keep for_get_init() -> Expr;
    keep for_get_cond() -> Expr;
    keep for_get_inc() -> Expr;
    keep for_get_body() -> Node;
    keep if_get_cond() -> Expr;
    keep if_get_then_node() -> Node;
    keep if_has_else_node() -> Result<bool>;
    keep if_get_else_node() -> Node;
    keep block_get_children() -> NodeList;
    keep user_get_expr() -> Expr;
}
methods! { NodeList = "ast_node_list":
    keep size() -> Result<usize>;
    keep get_at(position: usize) -> Node;
}
methods! { Expr = "ast_expr":
    keep get_type() -> Result<usize>;
    keep op_get_type() -> Result<usize>;
    keep op_get_n_arg() -> Result<usize>;
    keep op_get_arg(position: usize) -> Expr;
    keep id_get_id() -> Id;
    keep int_get_val() -> Val;
}

unsafe extern "C" {
    fn isl_ast_build_node_from_schedule_map(build: Raw, schedule: Raw) -> Raw;
    fn isl_options_set_ast_build_atomic_upper_bound(context: Raw, value: i32) -> i32;
    fn isl_options_set_ast_build_prefer_pdiv(context: Raw, value: i32) -> i32;
}

/// The enumerators of `isl_ast_node_type`, `isl_ast_expr_type` and `isl_ast_expr_op_type`.
#[rustfmt::skip]
pub mod kind {
    pub const FOR: usize = 1; pub const IF: usize = 2; pub const BLOCK: usize = 3;
    pub const USER: usize = 5;
    pub const OPERATION: usize = 0; pub const ID: usize = 1;
    pub const AND: usize = 0; pub const AND_THEN: usize = 1; pub const OR: usize = 2;
    pub const OR_ELSE: usize = 3; pub const MAX: usize = 4; pub const MIN: usize = 5;
    pub const MINUS: usize = 6; pub const ADD: usize = 7; pub const SUB: usize = 8;
    pub const MUL: usize = 9; pub const DIV: usize = 10; pub const FDIV_Q: usize = 11;
    pub const PDIV_Q: usize = 12; pub const PDIV_R: usize = 13; pub const ZDIV_R: usize = 14;
    pub const COND: usize = 15; pub const SELECT: usize = 16; pub const EQ: usize = 17;
    pub const LE: usize = 18; pub const LT: usize = 19; pub const GE: usize = 20;
    pub const GT: usize = 21;
}

/// The loops that scan the domain of each map in the order of its range. Statement `k` is called `k`.
pub fn scan(schedules: &[Map], iterators: &[Id], context: &Set, atomic: bool) -> Result<Node> {
    unsafe { isl_options_set_ast_build_atomic_upper_bound(current(), 1) };
    // Where isl 0.27 turns a quotient into a remainder, it can drop a term of the dividend.
    unsafe { isl_options_set_ast_build_prefer_pdiv(current(), 0) };
    let mut schedule = UnionMap::nothing();
    for (index, map) in schedules.iter().enumerate() {
        schedule = schedule.add_map(&map.set_tuple_id(Dim::In, &Id::new(&index.to_string())));
    }
    let dims = iterators.len();
    let names = iterators.iter().fold(IdList::alloc(Here, dims), |list, name| list.add(name));
    let mut build = Build::from_context(context).set_iterators(&names);
    if atomic {
        let option = Map::everything(dims, 1).set_tuple_id(Dim::Out, &Id::new("atomic"));
        build = build.set_options(&UnionMap::nothing().add_map(&option));
    }
    // This call takes one argument and keeps the other, so it has to look for failures itself.
    schedule.n_map()?;
    let root = unsafe { isl_ast_build_node_from_schedule_map(build.keep(), schedule.take()) };
    Ok(Node::from_raw(root))
}
