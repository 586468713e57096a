//! What Orthant tells its users about a nest.

mod export;
mod summary;
mod text;

pub use summary::Summary;

use crate::model::Model;
use crate::options::Options;
use crate::refusal::Result;
use crate::schedule::{Schedule, outline};

/// The descriptions of one region that options or the printer pass ask for.
#[derive(Default)]
pub struct Descriptions {
    pub text: Option<String>,
    pub json: Option<String>,
}

impl Descriptions {
    /// Without a schedule, the model is described in its original order.
    pub fn new(
        model: &Model,
        schedule: Option<&Schedule>,
        options: &Options,
        prints: bool,
    ) -> Result<Self> {
        let original = || {
            (0..model.statements.len()).map(|statement| model.original_time(statement)).collect()
        };
        let times = || schedule.map_or_else(original, |schedule| schedule.tree.times(model));
        let loops = || {
            schedule.map_or(String::new(), |schedule| {
                format!("  schedule: {}\n", outline(model, &schedule.tree))
            })
        };
        Ok(Self {
            text: prints.then(|| text::model(model)).transpose()?.map(|text| text + &loops()),
            json: options.export.as_ref().map(|_| export::json(model, &times())).transpose()?,
        })
    }
}
