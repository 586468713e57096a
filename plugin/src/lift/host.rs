//! LLVM's analyses, as the core asks for them.

use super::Lifted;
use crate::llvm::{Opcode, Scev, ScevKind};
use orthant_core::ir::{
    BlockId, Expr, ExprKind, Host, IntOp, Kind, LoopId, LoopStatus, Op, Type, ValueId,
};
use std::rc::Rc;

/// Larger expressions come from hashes and unrolled recurrences, not from subscripts.
const LARGEST_EXPRESSION: u32 = 400;

impl Lifted<'_> {
    fn expr(&self, scev: Scev) -> Option<Rc<Expr>> {
        if let Some(known) = self.exprs.borrow().get(&scev) {
            return known.clone();
        }
        let expr = self.translate(scev);
        self.exprs.borrow_mut().insert(scev, expr.clone());
        expr
    }

    /// The one expression that a PHI is on all ways into it. Redundancy elimination leaves such PHIs
    /// behind a branch, and scalar evolution does not look through them.
    fn joined(&self, phi: ValueId) -> Option<Rc<Expr>> {
        let (function, value) = (&self.function, &self.function.values[phi]);
        let (Kind::Phi(ways), Some((block, _))) = (&value.kind, value.home) else { return None };
        let scope = function.blocks[block].innermost;
        let is_in_scope = |&own: &ValueId| {
            let home =
                function.values[own].home.and_then(|(home, _)| function.blocks[home].innermost);
            home.is_none_or(|home| function.contains(home, block))
        };
        if ways.len() < 2
            || ways.iter().any(|&from| from >= block)
            || !value.operands.iter().all(is_in_scope)
        {
            return None;
        }
        let header = scope.map(|own| self.block(function.loops[own].header));
        let mut arms = value.operands.iter().map(|&own| self.unit.scev(self.value(own), header));
        let first = arms.next()??;
        arms.all(|own| own == Some(first)).then(|| self.expr(first))?
    }

    fn translate(&self, scev: Scev) -> Option<Rc<Expr>> {
        let parts = scev.parts().filter(|parts| parts.size <= LARGEST_EXPRESSION)?;
        let ty = Some(self.lift_type(parts.ty)).filter(|ty| ty.bits().is_some())?;
        let operands =
            parts.operands.iter().map(|&operand| self.expr(operand)).collect::<Option<Vec<_>>>()?;
        let apply = |op| ExprKind::Apply(op, operands.clone());
        let kind = match (parts.kind, &operands[..]) {
            (ScevKind::Constant, _) => ExprKind::Constant(parts.subject.as_integer()?),
            (ScevKind::Value, _) => {
                let id = *self.value_ids.get(&parts.subject)?;
                if let Some(joined) = self.joined(id) {
                    return Some(joined);
                }
                ExprKind::Value(id)
            }
            (ScevKind::Truncate, _) => apply(IntOp::Truncate),
            (ScevKind::ZeroExtend, _) => apply(IntOp::Extend { signed: false }),
            (ScevKind::SignExtend, _) => apply(IntOp::Extend { signed: true }),
            (ScevKind::PointerToInt, _) => apply(IntOp::PointerToInt),
            (ScevKind::Add, _) => apply(IntOp::Add),
            (ScevKind::Mul, _) => apply(IntOp::Mul),
            (ScevKind::UnsignedDivide, _) => apply(IntOp::Divide { signed: false }),
            (kind @ (ScevKind::SignedMin | ScevKind::UnsignedMin), _) if ty != Type::Pointer => {
                apply(IntOp::Min { signed: kind == ScevKind::SignedMin })
            }
            (kind @ (ScevKind::SignedMax | ScevKind::UnsignedMax), _) if ty != Type::Pointer => {
                apply(IntOp::Max { signed: kind == ScevKind::SignedMax })
            }
            (ScevKind::Recurrence, [start, step]) => {
                let over =
                    self.function.blocks[self.block_ids[&parts.subject.as_block()]].innermost?;
                ExprKind::Recurrence { start: start.clone(), step: step.clone(), over }
            }
            _ => return None,
        };
        Some(Rc::new(Expr { ty, kind, no_signed_wrap: parts.no_signed_wrap }))
    }
}

impl Host for Lifted<'_> {
    fn evolution(&self, value: ValueId, scope: Option<LoopId>) -> Option<Rc<Expr>> {
        let header = scope.map(|own| self.block(self.function.loops[own].header));
        self.expr(self.unit.scev(self.value(value), header)?)
    }

    fn repeats(&self, of: LoopId, exiting: BlockId, exactly: bool) -> Option<Rc<Expr>> {
        self.expr(self.unit.exit_count(self.header(of), self.block(exiting), exactly)?)
    }

    fn is_offset(&self, value: ValueId) -> bool {
        self.value(value).opcode() == Some(Opcode::LLVMGetElementPtr)
    }

    fn offset_range(&self, pointer: ValueId) -> (i128, i128) {
        let [low, high] = self.unit.offset_range(self.value(pointer));
        (low.into(), high.into())
    }

    fn distinct_objects(&self, a: ValueId, b: ValueId) -> bool {
        self.unit.distinct_objects(self.value(a), self.value(b))
    }

    fn never_feeds(&self, write: ValueId, load: ValueId) -> bool {
        // flang's tags hold within one call, and stay on its accesses when that is inlined.
        const HOLD_ACROSS_CALLS: [&str; 2] = ["Simple C/C++ TBAA", "Simple C++ TBAA"];
        let [write, load] = [write, load].map(|id| self.value(id));
        load.type_system().is_some_and(|name| HOLD_ACROSS_CALLS.contains(&&*name))
            && self.unit.distinct_types(write, load)
    }

    fn safe_to_load(&self, load: ValueId) -> bool {
        // A sanitizer would report a load that the source does not have.
        let attributes = self.unit.function.attributes();
        !attributes.iter().any(|name| name.starts_with("sanitize_"))
            && self.value(load).is_safe_to_load()
    }

    fn is_loose(&self, id: ValueId) -> bool {
        let (value, facts) = (self.value(id), self.unit.facts(self.value(id)));
        // The original of an inlined copy is left for the host to contract.
        let is_in_copy = || {
            let home = self.function.values[id]
                .home
                .and_then(|(own, _)| self.function.blocks[own].innermost);
            self.function
                .around(home)
                .any(|own| self.function.loops[own].status == LoopStatus::Inlined)
        };
        facts.reassociates
            || (self.contraction != super::Contraction::Never && value.contracts() && is_in_copy())
            || facts.approximates
            || facts.ignores_zero_sign
            || self.may_be_fused(value)
            || matches!(self.function.values[id].kind, Kind::Pure { op: Op::FloatExtreme, .. })
    }

    fn name(&self, id: ValueId) -> Option<String> {
        let real = self.value(id).as_real().map(|real| format!("{real:?}"));
        real.or_else(|| self.value_name(id))
    }

    fn line(&self, value: ValueId) -> Option<u32> {
        self.value_place(value).map(|place| place.line())
    }

    fn operator(&self, value: ValueId) -> String {
        if self.fusion(self.value(value)).is_some() {
            return "fma".into();
        }
        self.operator_text(value)
    }

    fn counter_name(&self, of: LoopId) -> Option<String> {
        let counts = |&&phi: &&ValueId| {
            matches!(self.function.values[phi].kind, Kind::Phi(_))
                && self.evolution(phi, Some(of)).is_some_and(
                    |expr| matches!(expr.kind, ExprKind::Recurrence { over, .. } if over == of),
                )
        };
        let header = &self.function.blocks[self.function.loops[of].header];
        let counters = || header.values.iter().filter(counts);
        // The host may have moved a counter's variable to its increment.
        let increments =
            counters().flat_map(|&phi| &self.function.values[phi].operands).filter(|&&next| {
                self.function.values[next]
                    .home
                    .is_some_and(|(block, _)| self.function.contains(of, block))
            });
        counters()
            .chain(increments)
            .find_map(|&value| self.variable_name(value))
            .or_else(|| counters().find_map(|&phi| self.name_in_ir(phi)))
    }

    fn trace(&self, phase: Option<&str>) {
        self.unit.trace(phase);
    }
}
