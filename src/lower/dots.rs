//! Register tiles that sum products of 8-bit or 16-bit integers.
//!
//! Each 32-bit word of their panels holds two or four steps, and one instruction adds the products
//! of all its fields. Sums of integers wrap, so the grouping changes no bit.

use super::code::{Address, Logic, LoopKind, Rvalue, Step, Temp};
use super::kernel::Tile;
use super::packing::Panel;
use super::writer::{Value, Writer};
use crate::int::{Atom, Cond, Poly};
use crate::ir::{IntOp, Op, Type};
use crate::model::{Node, NodeId};
use crate::refusal::Result;

const WORD: Type = Type::Int(32);

#[derive(Clone, Copy)]
pub struct Dot {
    /// The steps in one word.
    pub steps: i128,
    /// Of four steps, the first factor is unsigned and the second signed.
    factors: [NodeId; 2],
}

impl Dot {
    /// The value of a field's lowest bit.
    fn unit(self, field: i128) -> i128 {
        1 << (field * 32 / self.steps)
    }

    /// `value` of the field that holds the step.
    fn by_field(self, step: &Poly, value: impl Fn(i128) -> i128) -> Poly {
        let is = |field: i128| Cond::zero(step.modulo(self.steps) - field);
        (1..self.steps)
            .fold(value(0).into(), |rest, own| Poly::select(is(own), value(own).into(), rest))
    }
}

impl Writer<'_> {
    /// `None` unless the tile adds the product of its two packed operands to an accumulator.
    pub fn dot(&self, tile: &Tile) -> Option<Dot> {
        let (model, kernel) = (self.model, tile.kernel);
        let (&[statement], [first, second]) = (&kernel.main[..], &kernel.packs[..]) else {
            return None;
        };
        let [effect] = &model.statements[statement].effects[..] else { return None };
        let sum = &model.nodes[effect.cell];
        let is_sum = |node: &NodeId| matches!(model.nodes[*node], Node::Read(cell) if model.nodes[cell].is_same_as(sum));
        let (old, added): (Vec<_>, Vec<_>) =
            model.nodes.operands(effect.value).into_iter().partition(is_sum);
        let ([_], &[product]) = (&old[..], &added[..]) else { return None };
        let mut factors = [first.node, second.node];
        let is_plain = model.op(effect.value) == Some(Op::Int(IntOp::Add))
            && model.op(product) == Some(Op::Int(IntOp::Mul))
            && factors.iter().all(|own| model.nodes.operands(product).contains(own))
            && first.node != second.node
            && first.across_lanes != second.across_lanes
            && (sum.ty, sum.pointer, effect.when, effect.only.as_bool())
                == (WORD, None, None, Some(true))
            && !tile.subscripts(0, sum).iter().any(|own| own.has(&Atom::Var(tile.run)))
            && !kernel.checks_lanes
            && self.target.dot_steps > 1;
        let source = |node: NodeId| match model.op(node)? {
            Op::Int(IntOp::Extend { signed }) => {
                Some((model.type_of(model.nodes.operands(node)[0]), signed))
            }
            _ => None,
        };
        factors.sort_by_key(|&own| source(own).map(|(_, signed)| signed));
        let fits_half =
            |own: &(Type, bool)| matches!(own, (Type::Int(..=15), _) | (Type::Int(16), true));
        match [source(factors[0])?, source(factors[1])?] {
            _ if !is_plain => None,
            [(Type::Int(8), false), (Type::Int(8), true)] => {
                Some(Dot { steps: self.target.dot_steps, factors })
            }
            sources => sources.iter().all(fits_half).then_some(Dot { steps: 2, factors }),
        }
    }

    fn words(&mut self, value: Poly, lanes: u32) -> Temp {
        let temp = self.define(Rvalue::Index(value, WORD));
        self.widened(Value { temp, wide: false }, lanes)
    }

    /// Stores the current step's value into its field of the words at `address`.
    pub fn pack_field(
        &mut self,
        dot: Dot,
        tile: &Tile,
        (address, shape): (Address, super::Shape),
        value: Temp,
    ) {
        let (step, bytes) = (Poly::var(tile.run), 4 / dot.steps);
        if shape.lanes == 1 {
            let value =
                self.define(Rvalue::Int(IntOp::Truncate, Type::Int(8 * bytes as u32), vec![value]));
            let offset = step.modulo(dot.steps) * bytes + &address.offset;
            let address = Address { offset, bytes, align: bytes as u32, ..address };
            return self.push(Step::Store { address, value, mask: None });
        }
        let unit = dot.by_field(&step, |field| dot.unit(field));
        let [unit, below] = [unit.clone(), unit - 1].map(|own| self.words(own, shape.lanes));
        // The fields above get the sign's bits. A later step overwrites them, or a mask hides them.
        let new = self.define(Rvalue::Int(IntOp::Mul, WORD, vec![value, unit]));
        let old = self.define(Rvalue::Load(address.clone(), shape));
        let old = self.define(Rvalue::Freeze(old));
        let kept = self.define(Rvalue::Logic(Logic::And, old, below));
        let value = self.define(Rvalue::Logic(Logic::Or, kept, new));
        self.push(Step::Store { address, value, mask: None });
    }

    /// The steps from the current one to that in the variable `end`, a word at a time.
    pub fn run_dots(&mut self, dot: Dot, tile: &Tile, end: u32, panels: &[Panel]) -> Result<()> {
        let (ends, lanes) = ([Poly::var(tile.run), Poly::var(end)], tile.kernel.lanes as u32);
        let [first, last] = ends.clone().map(|own| own.floor(dot.steps));
        let masks = [
            dot.by_field(&ends[0], |own| -dot.unit(own)),
            dot.by_field(&ends[1], |own| dot.unit(own + 1) - 1),
        ];
        let masks = masks.map(|own| self.define(Rvalue::Index(own, WORD)));
        let (var, all) = (self.new_var(), self.define(Rvalue::Constant(-1, WORD)));
        self.confine(var, [&ends[1]]);
        // The instructions exist only at the width that the function asks for.
        self.vector_bits = self.vector_bits.max(32 * lanes);
        let sum = &self.model.nodes[self.model.statements[tile.kernel.main[0]].effects[0].cell];
        let body = self.body(|writer| {
            // The first and the last word may hold other steps too.
            let [from, to] = [(&first, masks[0]), (&last, masks[1])].map(|(word, mask)| {
                let is_it = writer.define(Rvalue::Test(Cond::zero(Poly::var(var) - word)));
                writer.define(Rvalue::Select(is_it, mask, all))
            });
            let mask = writer.define(Rvalue::Logic(Logic::And, from, to));
            let mask = writer.define(Rvalue::Splat(mask, lanes));
            for (row, chunk) in tile.places() {
                let factors = dot.factors.map(|node| {
                    let panel =
                        panels.iter().find(|own| own.pack.node == node).expect("a packed factor");
                    let (address, shape) =
                        writer.packed_at(tile, panel, Poly::var(var), row, chunk);
                    let words = writer.define(Rvalue::Panel(address, shape));
                    writer.define(match shape.lanes {
                        1 => Rvalue::Splat(words, lanes),
                        _ => Rvalue::Logic(Logic::And, words, mask),
                    })
                });
                let mut instance = tile.instance(0, row, chunk);
                let old = writer.read(sum, &mut instance)?;
                let old = writer.widened(old, lanes);
                let temp =
                    writer.define(Rvalue::Dot { sum: old, factors, fields: dot.steps as u32 });
                writer.write(sum, Value { temp, wide: true }, None, &mut instance)?;
            }
            Ok(())
        })?;
        self.push(Step::For { var, first, last, step: 1, kind: LoopKind::Final, body });
        Ok(())
    }
}
