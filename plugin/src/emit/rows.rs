//! The part of the guard that shows rows to lie apart: their ends are sorted, and then swept.

use super::steps::Emitter;
use crate::llvm::{Opcode, Predicate, Value};
use orthant_core::int::Poly;
use orthant_core::lower::{LoopKind, PIECE_BYTES, sorts_on_stack};
use orthant_core::model::{Entries, Reason, Span};

/// The words of a piece: its first byte, the one after its last, and all ones if it is written.
const WORDS: usize = PIECE_BYTES as usize / 8;
/// Variables that no plan uses.
const COUNTER: u32 = u32::MAX;
const GAP: u32 = u32::MAX - 1;
const HOLE: u32 = u32::MAX - 2;
/// This and those below it count the entries of each level of tables.
const ENTRY: u32 = u32::MAX - 3;

impl Emitter<'_> {
    pub fn require_apart(&mut self, spans: &[Span], reason: &Reason) {
        let count: Poly = spans.iter().map(Span::pieces).sum();
        let (size, on_stack) =
            (self.index(&(count.clone() * PIECE_BYTES)), sorts_on_stack(&count, self.nest.target));
        let list = match on_stack {
            true => {
                self.builder.variable(size.ty().array(WORDS as u32 * count.constant() as u32), None)
            }
            false => self.require_memory(size),
        };
        self.assign(COUNTER, &0.into());
        for span in spans {
            self.list_pieces(span, list, &[]);
        }
        self.sort(list, &count);
        let apart = self.sweep(list, &count);
        if !on_stack {
            self.free(list);
        }
        self.require(apart, reason);
    }

    fn count(&mut self, first: Poly, end: &Poly, body: impl FnOnce(&mut Self)) {
        let ends = [first, end.clone() - 1].map(|end| self.index(&end));
        self.repeat_with(COUNTER, ends, 1, &LoopKind::Final, body);
    }

    /// The addresses of the words of a piece.
    fn words(&mut self, list: Value, piece: Poly) -> [Value; WORDS] {
        std::array::from_fn(|word| {
            let offset = self.index(&(piece.clone() * PIECE_BYTES + 8 * word as i128));
            self.builder.offset(list, offset)
        })
    }

    fn piece(&mut self, list: Value, piece: Poly) -> [Value; WORDS] {
        self.words(list, piece).map(|place| self.builder.load(self.builder.int(64), place, None))
    }

    fn set_piece(&mut self, list: Value, piece: Poly, values: [Value; WORDS]) {
        for (place, value) in self.words(list, piece).into_iter().zip(values) {
            self.builder.store(value, place, None);
        }
    }

    /// The address of the row at the end of `path`.
    pub fn row_address(&mut self, table: u32, path: &[Poly]) -> Value {
        let (entry, builder) = (self.table_entry(&Poly::param(table), path), &self.builder);
        let row = builder.freeze(builder.load(builder.pointer(), entry, Some(1)));
        builder.cast(Opcode::LLVMPtrToInt, row, builder.int(64))
    }

    /// Appends the pieces of the span whose way through the tables starts with `path`.
    fn list_pieces(&mut self, span: &Span, list: Value, path: &[Poly]) {
        let rows = span.rows.as_ref();
        if let Some(Entries { first, stride, count }) =
            rows.and_then(|rows| rows.levels.get(path.len()))
        {
            let var = ENTRY - path.len() as u32;
            let path = [path, &[Poly::var(var) * *stride + first]].concat();
            let ends = [0.into(), count.clone() - 1].map(|end| self.index(&end));
            return self.repeat_with(var, ends, 1, &LoopKind::Final, |own| {
                own.list_pieces(span, list, &path)
            });
        }
        let word = self.builder.int(64);
        let origin = rows.map_or(word.zero(), |rows| self.row_address(rows.table, path));
        let [first, end] = [span.bytes.low.clone(), span.bytes.high.clone() + 1].map(|offset| {
            let offset = self.wrapping(&offset);
            self.builder.binary(Opcode::LLVMAdd, origin, offset)
        });
        let written = word.constant(-i128::from(span.written));
        self.set_piece(list, Poly::var(COUNTER), [first, end, written]);
        self.assign(COUNTER, &(Poly::var(COUNTER) + 1));
    }

    /// Shell's sort by the first byte. Rows tend to be in order already, and then nothing moves.
    fn sort(&mut self, list: Value, count: &Poly) {
        let (gap, hole) = (Poly::var(GAP), Poly::var(HOLE));
        let below = |own: &mut Self, a: &Poly, b: &Poly| {
            let [a, b] = [a, b].map(|side| own.index(side));
            own.builder.compare(Predicate::LLVMIntSLT, a, b)
        };
        let insert = |own: &mut Self| {
            own.assign(HOLE, &Poly::var(COUNTER));
            let taken = own.piece(list, hole.clone());
            let is_smaller = |own: &mut Self| {
                let has_room = below(own, &(gap.clone() - 1), &hole);
                let [first, ..] = own.piece(list, Poly::max([hole.clone() - &gap, 0.into()]));
                let smaller = own.builder.compare(Predicate::LLVMIntULT, taken[0], first);
                own.builder.binary(Opcode::LLVMAnd, has_room, smaller)
            };
            own.repeat_while(is_smaller, |own| {
                let before = own.piece(list, hole.clone() - &gap);
                own.set_piece(list, hole.clone(), before);
                own.assign(HOLE, &(hole.clone() - &gap));
            });
            own.set_piece(list, hole.clone(), taken);
        };
        self.assign(GAP, count);
        self.repeat_while(
            |own| below(own, &1.into(), &gap),
            |own| {
                own.assign(GAP, &(gap.clone() + 1).floor(3));
                own.count(gap.clone(), count, insert);
            },
        );
    }

    /// Whether each sorted piece starts after the earlier ones that it must not meet.
    fn sweep(&mut self, list: Value, count: &Poly) -> Value {
        let (word, truth) = (self.builder.int(64), self.builder.int(1));
        let [any_end, written_end, apart] =
            [word.zero(), word.zero(), truth.constant(1)].map(|first| self.variable_with(first));
        self.count(0.into(), count, |own| {
            let [first, end, written] = own.piece(list, Poly::var(COUNTER));
            let builder = &own.builder;
            let get = |place| builder.load(word, place, None);
            let both = |a, b| builder.binary(Opcode::LLVMAnd, a, b);
            let later = |a, b| builder.intrinsic("llvm.umax", &[word], &[a, b]);
            let taken = later(get(written_end), both(get(any_end), written));
            // A piece that wraps around the address space ends before it starts.
            let [free, whole] = [(taken, first), (first, end)]
                .map(|(a, b)| builder.compare(Predicate::LLVMIntULE, a, b));
            builder.store(both(builder.load(truth, apart, None), both(free, whole)), apart, None);
            builder.store(later(get(any_end), end), any_end, None);
            builder.store(later(get(written_end), both(end, written)), written_end, None);
        });
        self.builder.load(truth, apart, None)
    }
}
