//! One function with the analyses of the pass manager. They hold until the IR is changed.

use super::shim::{self, Facts, Field, Machine, ScevKind};
use super::{Block, Place, Type, Value};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

pub struct Unit {
    pub(super) raw: shim::Unit,
    pub function: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scev(shim::Scev);

pub struct ScevParts {
    pub kind: ScevKind,
    pub no_signed_wrap: bool,
    /// The number of nodes, counting shared ones each time.
    pub size: u32,
    pub ty: Type,
    /// The constant, the unknown value, or the header of a recurrence's loop.
    pub subject: Value,
    pub operands: Vec<Scev>,
}

impl Scev {
    /// `None` for the kinds that the shim does not translate.
    pub fn parts(self) -> Option<ScevParts> {
        let mut parts = MaybeUninit::uninit();
        let shim::ScevParts { kind, no_signed_wrap, size, ty, subject, operands, count } = unsafe {
            shim::orthant_scev_describe(self.0, parts.as_mut_ptr());
            parts.assume_init()
        };
        let operands =
            (0..count).map(|position| Scev(unsafe { *operands.add(position) })).collect();
        (kind != ScevKind::Other).then_some(ScevParts {
            kind,
            no_signed_wrap,
            size,
            ty: Type(ty),
            subject: Value(subject),
            operands,
        })
    }
}

/// Writes to the host's error stream.
pub fn print(text: &str) {
    unsafe { shim::orthant_print(text.into()) }
}

impl Unit {
    /// The depth of the deepest loop, counted up to 2.
    pub fn loop_depth(&self) -> u32 {
        unsafe { shim::orthant_loop_depth(self.raw) }
    }

    /// The texts of the function's `annotate` attributes.
    pub fn annotations(&self) -> Vec<String> {
        shim::collect(|texts| unsafe { shim::orthant_annotations(self.function.0, texts) })
    }

    /// What the function may be called in the source.
    pub fn plain_names(&self) -> Vec<String> {
        shim::collect(|names| unsafe { shim::orthant_plain_names(self.function.0, names) })
    }

    /// The headers of the loops around `block`, from the inside out.
    pub fn loops_around(&self, block: Block) -> Vec<Block> {
        shim::collect(|headers| unsafe { shim::orthant_loops_around(self.raw, block.0, headers) })
    }

    pub fn loop_hints(&self, header: Block) -> Vec<String> {
        shim::collect(|names| unsafe { shim::orthant_loop_hints(self.raw, header.0, names) })
    }

    pub fn add_loop_hint(&self, header: Block, name: &str) {
        unsafe { shim::orthant_add_loop_hint(self.raw, header.0, name.into()) }
    }

    /// The headers of the loops that divide their counter by a size, outer ones first.
    pub fn divided_loops(&self) -> Vec<Block> {
        shim::collect(|headers| unsafe { shim::orthant_divided_loops(self.raw, headers) })
    }

    /// Puts loops over the quotient and the remainder in front of such a loop.
    pub fn split_divided(&self, header: Block) {
        unsafe { shim::orthant_split_divided(self.raw, header.0) };
        self.forget_analyses();
    }

    /// The headers of the loops whose body is an unrolled reduction.
    pub fn unrolled_loops(&self) -> Vec<Block> {
        shim::collect(|headers| unsafe { shim::orthant_unrolled_loops(self.raw, headers) })
    }

    /// Puts a loop over the single terms in front of such a loop.
    pub fn reroll(&self, header: Block) {
        unsafe { shim::orthant_reroll(self.raw, header.0) };
        self.forget_analyses();
    }

    /// The headers of the loops that would have up to `limit` instructions with their callees in
    /// them, inner ones first.
    pub fn calling_loops(&self, limit: usize) -> Vec<Block> {
        shim::collect(|headers| unsafe { shim::orthant_calling_loops(self.raw, limit, headers) })
    }

    /// Keeps the host from vectorizing and unrolling around calls whose bodies the link may bring.
    pub fn postpone_loops(&self) {
        unsafe { shim::orthant_postpone_loops(self.raw) }
    }

    /// Puts such a copy in front of the loop. After a failure the function is of no use.
    pub fn inline_into_copy(&self, header: Block, limit: usize) -> bool {
        let is_done = unsafe { shim::orthant_inline_into_copy(self.raw, header.0, limit) };
        self.forget_analyses();
        is_done
    }

    pub fn exit_count(&self, header: Block, exiting: Block, exactly: bool) -> Option<Scev> {
        let count = unsafe { shim::orthant_exit_count(self.raw, header.0, exiting.0, exactly) };
        (!count.is_null()).then_some(Scev(count))
    }

    pub fn forget_analyses(&self) {
        unsafe { shim::orthant_forget_analyses(self.raw) }
    }

    pub fn scev(&self, value: Value, scope: Option<Block>) -> Option<Scev> {
        let scev = unsafe {
            shim::orthant_scev(self.raw, value.0, scope.map_or(null_mut(), |header| header.0))
        };
        (!scev.is_null()).then_some(Scev(scev))
    }

    pub fn offset_range(&self, pointer: Value) -> [i64; 2] {
        let mut ends = [0; 2];
        unsafe { shim::orthant_offset_range(self.raw, pointer.0, &mut ends) };
        ends
    }

    /// Whether two pointers lead into different objects, at whatever offsets.
    pub fn distinct_objects(&self, a: Value, b: Value) -> bool {
        unsafe { shim::orthant_distinct_objects(self.raw, a.0, b.0) }
    }

    /// Whether the type tags of two accesses rule each other out.
    pub fn distinct_types(&self, a: Value, b: Value) -> bool {
        unsafe { shim::orthant_distinct_types(self.raw, a.0, b.0) }
    }

    /// Whether the real may be +0, and whether it may be -0.
    pub fn possible_zeros(&self, real: Value) -> [bool; 2] {
        let bits = unsafe { shim::orthant_possible_zeros(self.function.0, real.0) };
        [bits & 1 != 0, bits & 2 != 0]
    }

    /// How often the block has run, if the build has a profile.
    pub fn profile_count(&self, block: Block) -> Option<u64> {
        unsafe { shim::orthant_profile_count(self.raw, block.0) }.try_into().ok()
    }

    pub fn machine(&self) -> Machine {
        let mut machine = Machine::default();
        unsafe { shim::orthant_machine(self.raw, &mut machine) };
        machine
    }

    pub fn facts(&self, instruction: Value) -> Facts {
        let mut facts = Facts::default();
        unsafe { shim::orthant_facts(self.raw, instruction.0, &mut facts) };
        facts
    }

    pub fn trace(&self, phase: Option<&str>) {
        match phase {
            Some(name) => unsafe { shim::orthant_trace_begin(name.into()) },
            None => unsafe { shim::orthant_trace_end() },
        }
    }

    /// The texts of `shown` make the message. Those with a key, and all `details`, are fields of the
    /// optimization record.
    pub fn remark(
        &self,
        passed: bool,
        name: &str,
        header: Block,
        place: Option<Place>,
        [shown, details]: [&[(&str, String)]; 2],
    ) {
        let fields: Vec<_> = shown
            .iter()
            .chain(details)
            .map(|(key, text)| Field((*key).into(), text.as_str().into()))
            .collect();
        let place = place.map_or(null_mut(), |place| place.0);
        unsafe {
            shim::orthant_remark(
                self.raw,
                passed,
                name.into(),
                header.0,
                place,
                fields.as_ptr(),
                fields.len(),
                shown.len(),
            )
        }
    }

    pub fn warn(&self, message: &str) {
        unsafe { shim::orthant_diagnose(self.function.0, message.into(), false) }
    }

    pub fn fail(&self, message: &str) {
        unsafe { shim::orthant_diagnose(self.function.0, message.into(), true) }
    }
}
