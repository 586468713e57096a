//! The option `self-check`: runs the new loops, undoes them, runs the original and compares.
//!
//! One heap block has a slot for each cell that the original can write, in the order of the scans.
//! A slot holds the cell's old contents and the result of the new loops. A cell may have several.

use super::steps::Emitter;
use crate::llvm::{Block, Builder, Opcode, Predicate, Type, Value};
use orthant_core::int::{Ast, Poly};
use orthant_core::ir;
use orthant_core::lower::{LoopKind, Scan, SelfCheck};

/// What the comparison behind the original needs from the guard and the new loops. They do not
/// dominate it, so everything passes through variables.
pub struct Handover {
    /// The heap block; null unless the new loops have just run.
    block: Value,
    params: Vec<(u32, Type, Value)>,
    /// Each value used after the nest, with two variables that hold its counterpart.
    results: Vec<(ir::ValueId, [Value; 2])>,
}

/// One cell and its slot.
struct Visit<'s> {
    scan: &'s Scan,
    subscripts: &'s [Poly],
    ty: Type,
    cell: Value,
    /// The two halves of the slot.
    old: Value,
    new: Value,
}

impl Emitter<'_> {
    fn walk(&mut self, nodes: &[Ast], visit: &dyn Fn(&mut Self, &[Poly])) {
        for node in nodes {
            match node {
                Ast::For { var, first, last, step, body } => {
                    let ends = [first, last].map(|end| self.index(end));
                    self.repeat_with(*var, ends, *step, &LoopKind::Final, |own| {
                        own.walk(body, visit)
                    });
                }
                Ast::If { condition, then, otherwise } => {
                    let test = self.condition(condition, 64);
                    self.choose(
                        test,
                        |own| own.walk(then, visit),
                        |own| own.walk(otherwise, visit),
                    );
                }
                Ast::Instance { coordinates, .. } => visit(self, coordinates),
            }
        }
    }

    /// Visits every cell, and gives the bytes that their slots take.
    fn scan(&mut self, check: &SelfCheck, block: Value, visit: impl Fn(&mut Self, Visit)) -> Value {
        let word = self.builder.int(64);
        let used = self.variable_with(word.zero());
        for scan in &check.scans {
            self.walk(&scan.cells, &|own, subscripts| {
                let offset = own.wrapping(&scan.offset.at(subscripts));
                let (builder, base) = (&own.builder, own.nest.params.borrow()[&scan.base]);
                let position = builder.load(word, used, None);
                let next =
                    builder.binary(Opcode::LLVMAdd, position, word.constant(2 * scan.ty.bytes()));
                builder.store(next, used, None);
                let (cell, old) = (builder.offset(base, offset), builder.offset(block, position));
                let new = builder.offset(old, word.constant(scan.ty.bytes()));
                let ty = builder.int(8 * scan.ty.bytes() as u32);
                visit(own, Visit { scan, subscripts, ty, cell, old, new });
            });
        }
        self.builder.load(word, used, None)
    }

    /// A cell may never have been initialized.
    fn contents(&self, ty: Type, pointer: Value) -> Value {
        self.builder.freeze(self.builder.load(ty, pointer, Some(1)))
    }

    /// Saves the cells in a new block. Without the memory for it, only the original runs.
    pub fn save_cells(&mut self, check: &SelfCheck) -> Value {
        let null = self.builder.pointer().zero();
        let bytes = self.scan(check, null, |_, _| {});
        let size = self.builder.binary(Opcode::LLVMAdd, bytes, bytes.ty().constant(1));
        let block = self.malloc(size);
        self.go_on_if(self.builder.compare(Predicate::LLVMIntNE, block, null), |own| {
            let label = own.builder.text(&own.nest.label);
            own.print("orthant: %s: no memory for the self-check\n", &[label]);
            own.nest.heap.get().into_iter().for_each(|(heap, _)| own.free(heap));
        });
        self.scan(check, block, |own, Visit { ty, cell, old, .. }| {
            own.builder.store(own.contents(ty, cell), old, Some(1));
        });
        block
    }

    /// Exchanges the results of the new loops for the old contents, and goes on to the original.
    pub fn undo(
        &mut self,
        check: &SelfCheck,
        block: Value,
        results: Vec<(ir::ValueId, Value)>,
    ) -> Handover {
        self.scan(check, block, |own, Visit { ty, cell, new, .. }| {
            own.builder.store(own.contents(ty, cell), new, Some(1));
        });
        self.scan(check, block, |own, Visit { ty, cell, old, .. }| {
            let (new, old) = (own.contents(ty, cell), own.contents(ty, old));
            // A cell that is written only under a condition may lie in read-only memory.
            let restore = |own: &mut Self| _ = own.builder.store(old, cell, Some(1));
            own.choose(own.builder.compare(Predicate::LLVMIntNE, new, old), restore, |_| {});
        });
        let builder = &self.builder;
        let keep = |value: Value| {
            let variable = builder.cleared_variable(value.ty());
            builder.store(value, variable, None);
            variable
        };
        let mut params: Vec<_> = self.nest.params.borrow().clone().into_iter().collect();
        params.sort_by_key(|(index, _)| *index);
        let compared = results.into_iter().filter(|(id, _)| check.results.contains_key(id));
        let handover = Handover {
            block: keep(block),
            params: params.iter().map(|&(index, value)| (index, value.ty(), keep(value))).collect(),
            results: compared.map(|(id, new)| (id, [builder.freeze(new); 2].map(keep))).collect(),
        };
        builder.jump(self.nest.fallback.get());
        handover
    }

    /// Makes the original store `value` in `variable` by the time it is in the builder's block.
    fn watch(&self, value: Value, variable: Value, exit: Block, last: Block) {
        let is_phi = |each: &Value| each.opcode() == Some(Opcode::LLVMPHI);
        let home = value.block().expect("an instruction");
        if home == exit && is_phi(&value) && self.nest.plan.region.exiting.len() > 1 {
            let entry = value.incoming().into_iter().find(|(from, _)| *from == last);
            self.builder.store(entry.expect("an edge").1, variable, None);
        } else {
            let mut after = home.instructions().skip_while(|&each| each != value).skip(1);
            let builder = Builder::new(self.builder.function);
            builder.move_before(after.find(|each| !is_phi(each)).expect("a terminator"));
            builder.store(value, variable, None);
        }
    }

    /// Compares what the original has left with what the new loops did, if they ran. The original goes
    /// on from here through `last` to `exit`.
    pub fn compare_versions(
        &mut self,
        check: &SelfCheck,
        handover: &Handover,
        exit: Block,
        last: Block,
    ) {
        for &(id, [_, original]) in &handover.results {
            self.watch(self.nest.draft.value(id), original, exit, last);
        }
        let null = self.builder.pointer().zero();
        let block = self.builder.load(null.ty(), handover.block, None);
        let compare = |own: &mut Self| {
            for &(index, ty, variable) in &handover.params {
                own.nest.params.borrow_mut().insert(index, own.builder.load(ty, variable, None));
            }
            own.scan(check, block, |own, Visit { scan, subscripts, ty, cell, new, .. }| {
                if scan.compared {
                    let values = [new, cell].map(|pointer| own.contents(ty, pointer));
                    own.expect_equal(&scan.name, subscripts, scan.ty, values);
                }
            });
            for (id, variables) in &handover.results {
                let ty = own.nest.draft.lifted.function.values[*id].ty;
                let bits = own.builder.int(ty.bits().unwrap_or(8 * ty.bytes() as u32));
                own.expect_equal(
                    &check.results[id],
                    &[],
                    ty,
                    variables.map(|each| own.contents(bits, each)),
                );
            }
            own.free(block);
            own.builder.store(null, handover.block, None);
        };
        self.choose(self.builder.compare(Predicate::LLVMIntNE, block, null), compare, |_| {});
    }

    /// Aborts unless the two integers are equal; they are the bits of two values of type `ty`.
    fn expect_equal(&mut self, name: &str, subscripts: &[Poly], ty: ir::Type, values: [Value; 2]) {
        let fail = |own: &mut Self| {
            let mut arguments = vec![own.builder.text(&own.nest.label), own.builder.text(name)];
            arguments.extend(subscripts.iter().map(|subscript| own.index(subscript)));
            let builder = &own.builder;
            let shown = |bits: Value| match ty {
                ir::Type::Float { bytes: ..=8, id } => {
                    let real = builder.cast(
                        Opcode::LLVMBitCast,
                        bits,
                        own.nest.draft.lifted.numbered_type(id),
                    );
                    Some(("%.17g", builder.cast(Opcode::LLVMFPExt, real, builder.double())))
                }
                _ => {
                    (ty.bytes() <= 8).then(|| ("%lld", builder.resize(bits, builder.int(64), true)))
                }
            };
            let mut format =
                format!("orthant: %s: self-check failed: %s{}", "[%lld]".repeat(subscripts.len()));
            if let [Some((form, new)), Some((_, old))] = values.map(shown) {
                format += &format!(" is {form} in the new loops and {form} in the original\n");
                arguments.extend([new, old]);
            } else {
                format += " differs\n";
            }
            own.print(&format, &arguments);
            builder.function.remove_attribute("willreturn");
            own.call(crate::library::ABORT, &[]);
        };
        self.choose(self.builder.compare(Predicate::LLVMIntNE, values[0], values[1]), fail, |_| {});
    }
}
