//! Loops that scan sets: the result of isl's AST generator as plain data.

use super::{Atom, Cond, Poly};
use crate::isl::ast::{Expr, Node, kind, scan};
use crate::isl::{Map, Set};
use crate::refusal::{Refusal, Result};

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
    let names: Vec<_> = instances.vars.iter().map(|&var| Atom::Var(var).id()).collect();
    statements(&scan(instances.schedules, &names, instances.context, instances.atomic)?)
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
