//! Why a nest is left as it is.

use crate::ir::ValueId;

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

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: Kind,
    /// The cause in the user's terms, then what would lift it.
    pub message: String,
    /// The instruction at fault.
    pub at: Option<ValueId>,
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl Refusal {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), at: None }
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Kind::Unsupported, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(Kind::Limit, message)
    }

    pub fn budget() -> Self {
        let message = "the analysis ran out of its operation budget; raise the option 'budget'";
        Self::new(Kind::Budget, message)
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(Kind::Internal, format!("internal error ({cause}); please report it"))
    }

    pub fn never_holds(assumption: impl std::fmt::Display) -> Self {
        Self::unsupported(format!("the new loops could never run: they require that {assumption}"))
    }

    /// Keeps the most precise place: the first one given.
    pub fn at(mut self, value: ValueId) -> Self {
        self.at.get_or_insert(value);
        self
    }
}

/// Refuses `count` things where at most `limit` are supported.
pub fn at_most(limit: usize, count: usize, things: &str) -> Result<()> {
    match count <= limit {
        true => Ok(()),
        false => Err(Refusal::limit(format!("the nest has more than {limit} {things}; split it"))),
    }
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
