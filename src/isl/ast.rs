//! isl's AST generator, with its result copied into plain data.

use super::handle::{Answer, Argument, Here, Raw};
use super::{Dim, Id, Map, Set, UnionMap, Val, current};
use crate::int::{Atom, Cond, Poly};
use crate::refusal::{Refusal, Result};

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
mod kind {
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

pub enum Ast {
    /// Runs `var` from `first` to `last`, both included.
    For {
        var: u32,
        first: Poly,
        last: Poly,
        step: i128,
        body: Vec<Ast>,
    },
    If {
        condition: Cond,
        then: Vec<Ast>,
        otherwise: Vec<Ast>,
    },
    /// One element of the domain of `Instances::schedules[index]`.
    Instance {
        index: usize,
        coordinates: Vec<Poly>,
    },
}

/// Sets to scan, each as a map from its elements to their time.
pub struct Instances<'a> {
    pub schedules: &'a [Map],
    /// The variable for each dimension of time.
    pub vars: &'a [u32],
    /// What holds for the parameters.
    pub context: &'a Set,
    /// Visit each set from one place in the code, at the price of conditions inside loops.
    pub atomic: bool,
}

pub fn generate(instances: &Instances) -> Result<Vec<Ast>> {
    unsafe { isl_options_set_ast_build_atomic_upper_bound(current(), 1) };
    // Where isl 0.27 turns a quotient into a remainder, it can drop a term of the dividend.
    unsafe { isl_options_set_ast_build_prefer_pdiv(current(), 0) };
    let mut schedule = UnionMap::nothing();
    for (index, map) in instances.schedules.iter().enumerate() {
        schedule = schedule.add_map(&map.set_tuple_id(Dim::In, &Id::new(&index.to_string())));
    }
    let dims = instances.vars.len();
    let names = instances.vars.iter().map(|&var| Atom::Var(var).id());
    let names = names.fold(IdList::alloc(Here, dims), |list, name| list.add(&name));
    let mut build = Build::from_context(instances.context).set_iterators(&names);
    if instances.atomic {
        let option = Map::everything(dims, 1).set_tuple_id(Dim::Out, &Id::new("atomic"));
        build = build.set_options(&UnionMap::nothing().add_map(&option));
    }
    // This call takes one argument and keeps the other, so it has to look for failures itself.
    schedule.n_map()?;
    let root = unsafe { isl_ast_build_node_from_schedule_map(build.keep(), schedule.take()) };
    statements(&Node::from_raw(root))
}

fn unexpected() -> Refusal {
    Refusal::internal("unexpected node in isl's AST")
}

fn statements(node: &Node) -> Result<Vec<Ast>> {
    let single = match node.get_type()? {
        kind::BLOCK => {
            let children = node.block_get_children();
            let parts = (0..children.size()?).map(|child| statements(&children.get_at(child)));
            return Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
        }
        kind::FOR => {
            let iterator = integer(&node.for_get_iterator())?;
            let Some(&Atom::Var(var)) = iterator.as_atom() else { return Err(unexpected()) };
            let Cond::NonNegative(slack) = condition(&node.for_get_cond())? else {
                return Err(unexpected());
            };
            Ast::For {
                var,
                first: integer(&node.for_get_init())?,
                last: slack + iterator,
                step: integer(&node.for_get_inc())?.as_constant().ok_or_else(unexpected)?,
                body: statements(&node.for_get_body())?,
            }
        }
        kind::IF => Ast::If {
            condition: condition(&node.if_get_cond())?,
            then: statements(&node.if_get_then_node())?,
            otherwise: match node.if_has_else_node()? {
                true => statements(&node.if_get_else_node())?,
                false => Vec::new(),
            },
        },
        kind::USER => {
            let call = node.user_get_expr();
            let name = call.op_get_arg(0).id_get_id().get_name()?;
            let coordinates = (1..call.op_get_n_arg()?).map(|k| integer(&call.op_get_arg(k)));
            Ast::Instance {
                index: name.parse().map_err(|_| unexpected())?,
                coordinates: coordinates.collect::<Result<_>>()?,
            }
        }
        _ => return Err(unexpected()),
    };
    Ok(vec![single])
}

fn integer(expr: &Expr) -> Result<Poly> {
    match expr.get_type()? {
        kind::OPERATION => {}
        kind::ID => return Ok(Atom::named(&expr.id_get_id().get_name()?).into()),
        _ => return Ok(expr.int_get_val().integer()?.ok_or_else(unexpected)?.into()),
    }
    let operand = |position| integer(&expr.op_get_arg(position));
    let operands = || (0..expr.op_get_n_arg()?).map(operand).collect::<Result<Vec<_>>>();
    let divisor = || operand(1)?.as_constant().ok_or_else(unexpected);
    Ok(match expr.op_get_type()? {
        kind::MAX => Poly::max(operands()?),
        kind::MIN => Poly::min(operands()?),
        kind::MINUS => -operand(0)?,
        kind::ADD => operand(0)? + operand(1)?,
        kind::SUB => operand(0)? - operand(1)?,
        kind::MUL => operand(0)? * operand(1)?,
        kind::DIV | kind::FDIV_Q | kind::PDIV_Q => operand(0)?.floor(divisor()?),
        kind::PDIV_R | kind::ZDIV_R => operand(0)?.modulo(divisor()?),
        kind::COND | kind::SELECT => {
            Poly::select(condition(&expr.op_get_arg(0))?, operand(1)?, operand(2)?)
        }
        _ => return Err(unexpected()),
    })
}

fn condition(expr: &Expr) -> Result<Cond> {
    if expr.get_type()? != kind::OPERATION {
        return Ok(!Cond::zero(integer(expr)?));
    }
    let sides = || Ok([condition(&expr.op_get_arg(0))?, condition(&expr.op_get_arg(1))?]);
    let excess = || Ok(integer(&expr.op_get_arg(0))? - integer(&expr.op_get_arg(1))?);
    match expr.op_get_type()? {
        kind::AND | kind::AND_THEN => sides().map(Cond::all),
        kind::OR | kind::OR_ELSE => sides().map(Cond::any),
        kind::EQ => excess().map(Cond::zero),
        kind::GE => excess().map(Cond::non_negative),
        kind::GT => excess().map(|excess| Cond::non_negative(excess - 1)),
        kind::LE => excess().map(|excess| Cond::non_negative(-excess)),
        kind::LT => excess().map(|excess| Cond::non_negative(-excess - 1)),
        _ => Err(unexpected()),
    }
}
