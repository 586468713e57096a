//! Code that is written into a function of its own, with the values of the function around it.

use super::steps::Emitter;
use crate::llvm::{Builder, Opcode, Value};

impl<'a> Emitter<'a> {
    /// An emitter for a new function with one argument, which `capture` provides.
    pub fn helper(&self, role: &str) -> Emitter<'a> {
        let signature =
            self.builder.signature(self.builder.void(), &[self.builder.pointer()], false);
        let function = self.nest.draft.helper(role, signature);
        crate::machine::avoid_gathers(function);

        let mut helper = Emitter::new(self.nest, function);
        helper.temps = self.temps.clone();
        helper.builder.move_to_end(helper.builder.new_block("entry"));
        helper.locate_at_nest();
        helper
    }

    /// Puts what `write` emits into a function of its own, where the pass may add one. So the
    /// original loops keep their registers and their short prologue.
    pub fn aside(&self, role: &str, write: impl FnOnce(&mut Emitter<'a>)) {
        if !self.nest.outlines {
            let mut inline = Emitter::new(self.nest, self.builder.function);
            inline.builder.move_to_end(self.builder.block());
            inline.locate_at_nest();
            write(&mut inline);
            return self.builder.move_to_end(inline.builder.block());
        }
        let mut inner = self.helper(role);
        write(&mut inner);
        inner.builder.return_void();
        self.builder.call(inner.builder.function, &[self.capture(inner.builder.function)]);
    }

    /// Passes the values of this function that `helper` uses through a structure, and returns that.
    ///
    /// Global variables go the same way. LLVM remembers which of them no pointer can lead to, so
    /// the helper must not see one both by name and through a pointer. And a thread-local one is the
    /// caller's.
    pub fn capture(&self, helper: Value) -> Value {
        let is_foreign = |value: Value| {
            value.names_variable() || value.owner().is_some_and(|owner| owner != helper)
        };
        let (mut captured, mut uses) = (Vec::new(), Vec::new());
        // Only the guard asks for such an address, on the caller's thread.
        let needs_name = |user: &Value| {
            user.opcode() == Some(Opcode::LLVMCall)
                && user.callee().is_some_and(|callee| callee.name().starts_with("llvm.threadlocal"))
        };
        for user in helper
            .blocks()
            .into_iter()
            .flat_map(|block| block.instructions())
            .filter(|user| !needs_name(user))
        {
            for (position, operand) in
                user.operands().into_iter().enumerate().filter(|(_, each)| is_foreign(*each))
            {
                let field =
                    captured.iter().position(|&known| known == operand).unwrap_or_else(|| {
                        captured.push(operand);
                        captured.len() - 1
                    });
                uses.push((user, position, field));
            }
        }
        let layout =
            self.builder.structure(&captured.iter().map(|value| value.ty()).collect::<Vec<_>>());
        let (shared, inside) = (self.builder.variable(layout, None), Builder::new(helper));
        inside.move_before(helper.entry().instructions().next().expect("a terminator"));
        let pass = |(field, &value): (usize, &Value)| {
            self.builder.store(value, self.builder.field(layout, shared, field), None);
            inside.load(value.ty(), inside.field(layout, helper.arguments()[0], field), None)
        };
        let passed: Vec<_> = captured.iter().enumerate().map(pass).collect();
        uses.into_iter()
            .for_each(|(user, position, field)| user.set_operand(position, passed[field]));
        shared
    }
}
