//! What Orthant tells its users about a nest.

pub mod case;
mod export;
pub mod index;
pub mod lanes;
mod listing;
pub mod page;
mod picture;
mod summary;
pub mod text;

pub use summary::Summary;

use crate::ir::Host;
use crate::isl::Context;
use crate::lower::Code;
use crate::model::Model;
use crate::options::Options;
use crate::plan::{Plan, outline};
use crate::refusal::{Result, contain};

/// The descriptions of one region that options or the printer pass ask for.
#[derive(Default)]
pub struct Descriptions {
    pub text: Option<String>,
    pub json: Option<String>,
    /// For the option `dump`.
    pub case: Option<String>,
    pub page: Option<page::Details>,
}

/// A region once its plan is settled.
pub struct Subject<'a> {
    pub model: &'a Model,
    /// Without a plan, the model is described in its original order.
    pub plan: Option<(&'a Plan, &'a Code)>,
    pub host: &'a dyn Host,
    pub options: &'a Options,
    pub context: &'a Context,
}

impl Subject<'_> {
    /// Runs `work` on a budget of its own and contains its faults, so that it cannot change the plan.
    pub fn aside<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.context.allow(self.options.budget);
        contain(work)
            .inspect_err(|refusal| log::info!("{}: {}", self.model.function, refusal.cause))
    }

    pub fn describe(&self, prints: bool) -> Descriptions {
        let (model, tree) = (self.model, self.plan.map(|(plan, _)| &plan.tree));
        let text = || {
            let loops = tree.map(|tree| format!("  schedule: {}\n", outline(model, tree)));
            Ok(text::model(model)? + &loops.unwrap_or_default())
        };
        let json = || {
            let original =
                || (0..model.statements.len()).map(|own| model.original_time(own)).collect();
            export::json(model, &tree.map_or_else(original, |tree| tree.times(model)))
        };
        let page = || Ok(page::Details::new(self));
        Descriptions {
            text: prints.then(|| self.aside(text).ok()).flatten(),
            json: self.options.export.as_ref().and_then(|_| self.aside(json).ok()),
            case: None,
            page: self.options.report.as_ref().and_then(|_| self.aside(page).ok()),
        }
    }
}
