//! Integer expressions copied from ScalarEvolution, with their widths and wrap flags.

use super::{LoopId, Type, ValueId};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Wrapping arithmetic. The sum of a pointer and integers is a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IntOp {
    Add,
    Mul,
    Divide { signed: bool },
    Remainder { signed: bool },
    Min { signed: bool },
    Max { signed: bool },
    Extend { signed: bool },
    Truncate,
    PointerToInt,
    Equal,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// Sign-extended.
    Constant(i128),
    /// A value that ScalarEvolution does not see through.
    Value(ValueId),
    Apply(IntOp, Vec<Rc<Expr>>),
    /// `start + step * k` in the loop's iteration `k`.
    Recurrence {
        start: Rc<Expr>,
        step: Rc<Expr>,
        over: LoopId,
    },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
    /// The outermost operation has no signed overflow.
    pub no_signed_wrap: bool,
}

impl Expr {
    pub fn new(ty: Type, kind: ExprKind) -> Rc<Self> {
        Rc::new(Self { ty, kind, no_signed_wrap: false })
    }

    /// Whether `test` holds for this expression or one inside it.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self)
            || match &self.kind {
                ExprKind::Constant(_) | ExprKind::Value(_) => false,
                ExprKind::Apply(_, operands) => operands.iter().any(|operand| operand.any(test)),
                ExprKind::Recurrence { start, step, .. } => start.any(test) || step.any(test),
            }
    }

    pub fn values(&self) -> Vec<ValueId> {
        let mut found = Vec::new();
        self.any(&mut |part| {
            if let ExprKind::Value(value) = part.kind {
                found.push(value);
            }
            false
        });
        found
    }

    /// The bytes from `base` to this pointer.
    pub fn without_base(&self) -> Rc<Self> {
        let kind = match &self.kind {
            ExprKind::Recurrence { start, step, over } => ExprKind::Recurrence {
                start: start.without_base(),
                step: step.clone(),
                over: *over,
            },
            ExprKind::Apply(op, all) => {
                let term = |each: &Rc<Expr>| {
                    if each.ty == Type::Pointer { each.without_base() } else { each.clone() }
                };
                ExprKind::Apply(*op, all.iter().map(term).collect())
            }
            _ => ExprKind::Constant(0),
        };
        Self::new(Type::INDEX, kind)
    }

    /// The pointer that this one is derived from by adding integers.
    pub fn base(&self) -> Option<ValueId> {
        match &self.kind {
            ExprKind::Value(value) => Some(*value),
            ExprKind::Recurrence { start, .. } => start.base(),
            ExprKind::Apply(IntOp::Add, all) => all.iter().find(|e| e.ty == Type::Pointer)?.base(),
            _ => None,
        }
    }
}
