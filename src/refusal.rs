//! Why a nest is left as it is. All the wording is here; `docs/accepted.md` lists it for users.

use std::fmt;

/// What kind of remark a cause makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The nest holds something that cannot be modelled.
    Unsupported,
    /// The nest is past a documented limit.
    Limit,
    /// The operation budget ran out.
    Budget,
    /// No faster version was found.
    NoGain,
    /// A fault in Orthant.
    Internal,
}

/// Declares each cause with its kind and its words: what it is, then what would lift it.
macro_rules! causes {
    ($($kind:ident { $($name:ident $(($($field:ident: $ty:ty),*))? => $words:literal,)* })*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Cause {
            $($($name $(($($ty),*))?,)*)*
        }

        impl Cause {
            pub fn kind(&self) -> Kind {
                match self {
                    $($(Cause::$name { .. })|* => Kind::$kind,)*
                }
            }
        }

        impl Cause {
            /// The words of all causes like this one, without names and advice.
            pub fn family(&self) -> String {
                let words = match self {
                    $($(Cause::$name { .. } => $words,)*)*
                };
                let pieces = words.split(';').take(1).flat_map(|own| own.split(['{', '}']));
                pieces.step_by(2).collect::<Vec<_>>().join("…")
            }
        }

        impl fmt::Display for Cause {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                match self {
                    $($(Cause::$name $(($($field),*))? => write!(out, $words $($(, $field = $field)*)?),)*)*
                }
            }
        }
    };
}

causes! {
    Unsupported {
        UnknownTarget(triple: String) => "the target '{triple}' is not supported",
        SpecialFunction(attribute: String) => "the function has the attribute '{attribute}'; move the nest into a plain function",
        NameTaken(name: String) => "an option needs the library's '{name}', but the program has its own; rename that",
        SmallFrame => "the limit on frames leaves no room for new loops; raise it",
        Volatile => "a volatile access has to stay in its place; move it out of the nest",
        Atomic => "an atomic access has to stay in its place; move it out of the nest",
        UnusualType => "a value has no fixed size, or lies in another address space",
        SideEffect => "an instruction has side effects that cannot be modelled",
        IndirectCall => "an indirect call or inline assembly may do anything; move it out of the nest",
        Call(name: String, effect: &'static str) => "the call to '{name}' {effect}; move it out of the nest",
        FrameDependent(name: String) => "'{name}' may depend on the frame that it is called in; move it out of the nest",
        EitherZero => "a running fmin or fmax may end on either zero; compile with -fno-signed-zeros",
        Allocates => "the nest allocates memory; allocate it in front of the nest",
        Frees => "the nest frees memory; free it after the nest",
        Pragma => "a loop pragma says how to treat a loop of the nest; remove it, or the flag -fno-unroll-loops that stands for one",
        Finished => "a loop inside has been optimized already",
        Irreducible => "the control flow is irreducible; replace the goto into a loop",
        ComputedJump => "the nest has a computed or exceptional jump",
        SeveralEntries => "the loop is entered in several ways",
        Endless => "the loop never ends",
        MayBeEndless => "a loop may never end",
        NotAffine => "a bound or a condition is not affine in the loop counters; compute it in front of the nest",
        BoundNotAffine => "a loop bound is not affine; compute it in front of the nest",
        NoBound => "a loop has no affine bound; count it with an integer, by a constant step",
        EndsOnData => "a loop ends, or the nest is left, on a test that depends on data; test outside the nest or let the loop finish",
        LeftOnData => "a loop is left under a condition that depends on data; let the loop finish",
        UnevenCounter => "a counter or a size changes unevenly in a loop; compute it from the loop's counter",
        MovingPointer => "an access goes through a pointer that changes in the nest; index one flat array instead",
        ManyBuffers => "more than two buffers change places; rotate indices instead",
        NoShape => "the subscripts of an array do not fit one shape",
        SweepOnData => "the length or place of a memset or memcpy depends on data",
        TablesMayChange => "a store might change a table of tables; index one flat array",
        RowOnData => "a row pointer is loaded only for some data; load it in front of the test",
        LoadOnData => "a size or pointer is loaded only for some data; load it in front of the nest",
        LoadSometimes => "a size or pointer is loaded only in some iterations; load it in front of the nest",
        CircularLoad => "a size is loaded under a condition on itself; load it in front of the nest",
        MayOverlap(a: String, b: String) => "'{a}' and '{b}' may overlap, and a subscript that depends on data prevents a check; declare them restrict",
        MayOverlapRow(name: String) => "a subscript of '{name}' depends on data, and it may overlap a row; index one flat array instead of row pointers",
        MayBeErrno(array: String) => "a math call may set errno, which '{array}' may point to; compile with -fno-math-errno",
        NeverHolds(assumption: String) => "the new loops could never run: they require that {assumption}",
        NotInLanes => "the iterations depend on each other too closely to run in lanes",
        SubscriptOnData(name: String) => "a subscript of '{name}' depends on data",
        UnknownCells(name: String) => "the written cells of '{name}' are not known in advance",
        WrittenThroughRows(name: String) => "'{name}' is written through row pointers",
    }
    Limit {
        TooMany(limit: usize, things: &'static str) => "the nest has more than {limit} {things}; split it",
        WideCoefficient => "a coefficient needs more than 128 bits",
        WideBounds => "the bounds of the new loops might not fit 64 bits",
        WideCounters => "the counters of the new loops might not fit 64 bits",
        NoHeap => "the new loops need heap memory, which a freestanding build does not have",
        OverCap => "the new loops need more extra memory than allowed; raise the option 'max-bytes'",
        TooManyToDraw => "the nest has too many statements to draw",
        NothingToDraw => "the small instance is empty",
    }
    Budget {
        Budget => "the analysis ran out of its operation budget; raise the option 'budget'",
    }
    NoGain {
        NoEffect => "the nest has no effect",
        TooShort => "the loops are too short to gain",
        GoodOrder => "the loops are in a good order already; no other is expected to be faster",
        Dependence(array: String, lines: String) => "a dependence on '{array}'{lines} forbids a faster order",
        NoneFound => "no legal order of the loops is expected to be faster",
    }
    Internal {
        Fault(what: String) => "internal error ({what}); please report it, with the files that the option 'dump=DIR' writes",
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    /// The index of the value at fault.
    pub at: Option<usize>,
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        Self { cause, at: None }
    }
}

impl Cause {
    pub fn at(self, value: impl Into<usize>) -> Refusal {
        Refusal::from(self).at(value)
    }
}

impl Refusal {
    pub fn internal(what: impl fmt::Display) -> Self {
        Cause::Fault(what.to_string()).into()
    }

    pub fn kind(&self) -> Kind {
        self.cause.kind()
    }

    /// Keeps the most precise place: the first one given.
    pub fn at(mut self, value: impl Into<usize>) -> Self {
        self.at.get_or_insert(value.into());
        self
    }
}

/// Refuses `count` things where at most `limit` are supported.
pub fn at_most(limit: usize, count: usize, things: &'static str) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Cause::TooMany(limit, things).into()) }
}

/// Runs `work`, and turns a panic in it into a refusal.
pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Refusal::internal(text.unwrap_or("a panic")))
    })
}
