//! The loop's accesses to memory, with their addresses as polynomials.

use super::forms::{Forms, Needs, Symbol, atoms};
use crate::int::{Cond, Poly, gcd};
use crate::ir::{BlockId, Kind, Type, ValueId};
use crate::refusal::{Cause, Result};

/// A load or a store, or one side of a fill or a copy.
pub struct Access {
    pub value: ValueId,
    pub block: BlockId,
    pub writes: bool,
    pub pointer: ValueId,
    /// The pointer that it is derived from. Fixed ones that are equal have the same.
    pub base: ValueId,
    /// That pointer as an atom.
    pub origin: Poly,
    /// The bytes from there.
    pub offset: Poly,
    /// What the guard has to show before `offset` can be used.
    pub needs: Needs,
    /// A fill or a copy goes element by element, in this variable.
    pub sweep: Option<u32>,
    pub ty: Type,
    pub align: u32,
}

/// The least and the greatest address of some bytes, in the parameters.
#[derive(Clone)]
pub struct Hull {
    pub ends: [Poly; 2],
    pub needs: Needs,
}

impl Hull {
    pub fn apart_from(&self, other: &Self) -> Cond {
        let ([low, high], [first, last]) = (&self.ends, &other.ends);
        Cond::any([Cond::less(high, first), Cond::less(last, low)])
    }
}

impl Access {
    pub fn bytes(&self) -> i128 {
        self.ty.bytes()
    }

    pub fn address(&self) -> Poly {
        self.origin.clone() + &self.offset
    }

    /// The values of the loop that the address needs beside the counters.
    pub fn leaves(&self, forms: &Forms) -> Vec<ValueId> {
        let mut symbols = atoms(&self.address(), true);
        if let Some(Symbol::Sweep(count)) = self.sweep.map(|var| forms.symbol(var)) {
            symbols.extend(atoms(&count, true));
        }
        let of = |var: u32| match forms.symbol(var) {
            Symbol::Term(expr, _) => expr.values(),
            _ => Vec::new(),
        };
        symbols.into_iter().flat_map(of).collect()
    }
}

pub fn hull<'x>(forms: &Forms, accesses: impl Iterator<Item = &'x Access>) -> Option<Hull> {
    let (mut needs, mut lows, mut highs) = (Needs::new(), Vec::new(), Vec::new());
    let mut known = std::collections::HashMap::new();
    for access in accesses {
        let address = access.address();
        let ends = known.entry(address.without_constant()).or_insert_with_key(|moving| {
            Some([forms.bound(moving, false, &mut needs)?, forms.bound(moving, true, &mut needs)?])
        });
        let [low, high] = ends.clone()?;
        lows.push(low + address.constant());
        highs.push(high + address.constant() + access.bytes() - 1);
        needs.extend(access.needs.iter().cloned());
    }
    Some(Hull { ends: [Poly::min(lows), Poly::max(highs)], needs })
}

fn access(forms: &Forms, value: ValueId, pointer: ValueId, ty: Type, align: u32) -> Access {
    let block = forms.flow.home(value).expect("an access of the loop");
    let (mut needs, mut expr) = (Needs::new(), forms.evolution(pointer, block));
    if expr.base().is_none() {
        expr = crate::ir::Expr::new(Type::Pointer, crate::ir::ExprKind::Value(pointer));
    }
    let base = expr.base().expect("a value is its own base");
    let start = crate::ir::Expr::new(Type::Pointer, crate::ir::ExprKind::Value(base));
    Access {
        value,
        block,
        writes: forms.flow.function.writes(value)
            && forms.flow.function.pointer(value) == Some(pointer),
        pointer,
        base: forms.fixed(base).unwrap_or(base),
        origin: forms.convert(&start, block, &mut needs).0,
        offset: forms.convert(&expr.without_base(), block, &mut needs).0,
        needs,
        sweep: None,
        ty,
        align,
    }
}

/// The accesses of a fill or a copy, in elements that suit the other accesses to its arrays.
fn sweep(forms: &Forms, value: ValueId, others: &[Access]) -> Result<Vec<Access>> {
    let own = &forms.flow.function.values[value];
    let pointers = match own.kind {
        Kind::Fill => &own.operands[..1],
        Kind::Copy { may_overlap: false } if own.operands[0] != own.operands[1] => {
            &own.operands[..2]
        }
        _ => return Err(Cause::SweepOnData.at(value)),
    };
    let mut sides: Vec<_> =
        pointers.iter().rev().map(|&own| access(forms, value, own, Type::Int(8), 1)).collect();
    let (block, mut needs) = (sides[0].block, Needs::new());
    // Like a count of iterations, a length that is reached is not negative.
    let (length, _) = forms.convert(&forms.evolution(own.operands[2], block), block, &mut needs);
    if forms.flow.function.values[own.operands[2]].ty != Type::INDEX {
        return Err(Cause::SweepOnData.at(value));
    }
    let alike = others.iter().filter(|other| sides.iter().any(|side| side.base == other.base));
    let bytes = alike.map(Access::bytes).fold(gcd(8, length.content()), gcd);
    let var = forms.var(Symbol::Sweep(length.floor(bytes)));
    for side in &mut sides {
        side.offset = side.offset.clone() + Poly::var(var) * bytes;
        (side.sweep, side.ty) = (Some(var), Type::Int(8 * bytes as u32));
        side.needs.extend(needs.iter().cloned());
    }
    Ok(sides)
}

/// In execution order.
pub fn accesses(forms: &Forms) -> Result<Vec<Access>> {
    let (values, mut all) = (&forms.flow.function.values, Vec::new());
    for &value in &forms.flow.values {
        let own = &values[value];
        match own.kind {
            Kind::Load { align } => all.push(access(forms, value, own.operands[0], own.ty, align)),
            Kind::Store { align } => {
                all.push(access(forms, value, own.operands[1], values[own.operands[0]].ty, align))
            }
            _ => {}
        }
    }
    for &value in &forms.flow.values {
        if matches!(values[value].kind, Kind::Fill | Kind::Copy { .. }) {
            all.extend(sweep(forms, value, &all)?);
        }
    }
    all.sort_by_key(|access| values[access.value].home);
    Ok(all)
}
