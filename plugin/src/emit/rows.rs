//! The part of the guard that shows rows to lie apart: their ends are sorted, and then swept.

use super::steps::Emitter;
use crate::llvm::{Builder, Opcode, Predicate, Value};
use orthant_core::int::Poly;
use orthant_core::lower::{LoopKind, PIECE_BYTES};
use orthant_core::model::{Reason, Span};

/// The words of a piece: its first byte, the one after its last, and all ones if it is written.
const WORDS: usize = PIECE_BYTES as usize / 8;
/// A variable that no plan uses.
const COUNTER: u32 = u32::MAX;

impl Emitter<'_> {
    pub fn require_apart(&mut self, spans: &[Span]) {
        let count = self.index(&spans.iter().map(Span::pieces).sum());
        let size = count.ty().constant(PIECE_BYTES);
        let list = self.require_memory(self.builder.binary(Opcode::LLVMMul, count, size));
        let mut start = Poly::default();
        for span in spans {
            self.list_pieces(span, list, &start);
            start = start + span.pieces();
        }
        let order = self.comparator();
        self.keeping_errno(|own| {
            own.call("qsort", own.builder.void(), &[list, count, size, order])
        });
        let apart = self.sweep(list, &start);
        self.free(list);
        self.require(apart, &Reason::RowsApart);
    }

    fn count_to(&mut self, count: &Poly, body: impl FnOnce(&mut Self)) {
        let ends = [0.into(), count.clone() - 1].map(|end| self.index(&end));
        self.repeat_with(COUNTER, ends, 1, &LoopKind::Final, body);
    }

    /// The addresses of the words of the piece `start + COUNTER`.
    fn words(&mut self, list: Value, start: &Poly) -> [Value; WORDS] {
        std::array::from_fn(|word| {
            let piece = (start.clone() + Poly::var(COUNTER)) * PIECE_BYTES;
            let offset = self.index(&(piece + 8 * word as i128));
            self.builder.offset(list, offset)
        })
    }

    fn list_pieces(&mut self, span: &Span, list: Value, start: &Poly) {
        self.count_to(&span.pieces(), |own| {
            let word = own.builder.int(64);
            let origin = span.rows.as_ref().map_or(word.zero(), |rows| {
                let entry =
                    own.table_entry(rows.table, &(Poly::var(COUNTER) * rows.stride + &rows.first));
                let row = own.builder.load(own.builder.pointer(), entry, Some(1));
                own.builder.cast(Opcode::LLVMPtrToInt, own.builder.freeze(row), word)
            });
            let [first, end] =
                [span.bytes.low.clone(), span.bytes.high.clone() + 1].map(|offset| {
                    let offset = own.wrapping(&offset);
                    own.builder.binary(Opcode::LLVMAdd, origin, offset)
                });
            let written = word.constant(-i128::from(span.written));
            for (place, value) in own.words(list, start).into_iter().zip([first, end, written]) {
                own.builder.store(value, place, None);
            }
        });
    }

    /// Orders pieces by their first byte.
    fn comparator(&self) -> Value {
        let (pointer, int) = (self.builder.pointer(), self.builder.int(32));
        let function = self.builder.helper("orthant.compare", int, &[pointer, pointer]);
        let builder = Builder::new(function);
        builder.move_to_end(builder.new_block("entry"));
        let firsts = function.arguments().into_iter();
        let firsts: Vec<_> =
            firsts.map(|piece| builder.load(builder.int(64), piece, None)).collect();
        builder.return_value(builder.intrinsic("llvm.ucmp", &[int, builder.int(64)], &firsts));
        function
    }

    /// Whether each sorted piece starts after the earlier ones that it must not meet.
    fn sweep(&mut self, list: Value, count: &Poly) -> Value {
        let (word, truth) = (self.builder.int(64), self.builder.int(1));
        let [any_end, written_end, apart] =
            [word.zero(), word.zero(), truth.constant(1)].map(|first| {
                let variable = self.builder.variable(first.ty(), None);
                self.builder.store(first, variable, None);
                variable
            });
        self.count_to(count, |own| {
            let places = own.words(list, &Poly::default());
            let builder = &own.builder;
            let get = |place| builder.load(word, place, None);
            let both = |a, b| builder.binary(Opcode::LLVMAnd, a, b);
            let later = |a, b| builder.intrinsic("llvm.umax", &[word], &[a, b]);
            let [first, end, written] = places.map(get);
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
