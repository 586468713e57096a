//! A nest as stored text.
//!
//! The option `dump` writes a *case* for each nest. The format is RON, with polynomials as they are
//! printed and sets in isl's notation. It serves bug reports and tests, and may change in any release.

use crate::model::Model;
use crate::refusal::{Refusal, Result};
use crate::target::Target;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// All that the core needs to plan one nest.
#[derive(Serialize, Deserialize)]
pub struct Case {
    /// As `ORTHANT_OPTIONS` takes them.
    pub options: String,
    pub target: Target,
    pub model: Model,
}

pub fn print(value: &impl Serialize) -> Result<String> {
    let style = ron::ser::PrettyConfig::new().depth_limit(3).indentor("  ");
    ron::ser::to_string_pretty(value, style).map(|text| text + "\n").map_err(Refusal::internal)
}

/// Needs an isl context.
pub fn parse<T: DeserializeOwned>(text: &str) -> std::result::Result<T, String> {
    ron::Options::default()
        .without_recursion_limit()
        .from_str(text)
        .map_err(|error| error.to_string())
}
