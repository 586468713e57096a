//! Plans: when each instance runs, and where each value is kept.

mod basis;
mod folding;
mod outline;
mod tree;

pub use basis::{Vector, directions, independent, linear};
pub use folding::{Reuse, folding};
pub use outline::outline;
pub use tree::{Carry, Hyperplane, Kernel, Loop, Pack, Role, Tree};

use crate::isl::Set;
use crate::model::{ArrayId, Effect, Model};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One way to run a model. Nothing changes a plan once the search has made it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    /// The model's statements on this plan's storage: with expanded and contracted buffers, and the
    /// copies back from them. It extends the model's parameters, nodes and arrays.
    pub program: Model,
    /// The order of the program's instances, with its register tiles and their packs.
    pub tree: Tree,
    pub interiors: Interiors,
    /// For each folded buffer.
    pub reuse: BTreeMap<ArrayId, Reuse>,
    /// The statement with the most instances.
    pub busiest: usize,
    /// The estimated speed-up at the sizes that it was made for.
    pub gain: f64,
    /// Those sizes, in words.
    pub purpose: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Interior {
    /// A part of the statement's domain.
    pub instances: Set,
    /// The statement's effects, as they are there.
    pub effects: Vec<Effect>,
}

/// By statement; only for those that an interior makes simpler.
pub type Interiors = BTreeMap<usize, Interior>;

/// `model` as if each statement did everywhere what it does in its interior.
pub fn inside(model: &Model, interiors: &Interiors) -> Model {
    let mut inner = model.clone();
    for (&statement, interior) in interiors {
        inner.statements[statement].effects = interior.effects.clone();
    }
    inner
}
