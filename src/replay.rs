//! Runs the core on a stored model, without a host compiler.

pub use crate::report::case::{Case, parse, print};

use crate::deps::dependences;
use crate::isl::Context;
use crate::options::Options;
use crate::plan::{Plan, outline};
use crate::refusal::{Refusal, Result, contain};
use crate::verify::Verifier;
use crate::{driver, report};

/// What to show of a case.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// The model after the changes of storage, for people.
    Storage,
    Dependences,
    /// Each plan on a line, with its estimated gain.
    Search,
    /// The plans as stored text.
    Plans,
    /// The guard and the new loops.
    Steps,
}

impl Stage {
    pub const ALL: [(&str, Stage); 5] = [
        ("storage", Stage::Storage),
        ("dependences", Stage::Dependences),
        ("search", Stage::Search),
        ("plans", Stage::Plans),
        ("steps", Stage::Steps),
    ];
}

/// Calls `work` on the case in `text`, and gives a refusal as its words.
fn with_case(
    text: &str,
    work: impl FnOnce(&Case, &Options, &Context) -> Result<String>,
) -> std::result::Result<String, String> {
    let context = Context::new(u64::MAX);
    let (case, mut options) = (parse::<Case>(text)?, Options::default());
    options.parse(&case.options)?;
    context.allow(options.budget);
    contain(|| work(&case, &options, &context)).map_err(|refusal| refusal.cause.to_string())
}

pub fn show(case: &str, stage: Stage) -> std::result::Result<String, String> {
    with_case(case, |Case { model, target, .. }, options, context| {
        let program = || driver::rewrite(model, options, &|_| {}).map(|(program, _)| program);
        let planned = || driver::plan([model, &program()?], target, options, context, &|_| {});
        match stage {
            Stage::Storage => report::text::model(&program()?),
            Stage::Dependences => {
                report::text::dependences(&program()?, &dependences(&program()?)?)
            }
            Stage::Search => {
                let line = |plan: &Plan| {
                    format!(
                        "{:.1}x for {}: {}\n",
                        plan.gain,
                        plan.purpose,
                        outline(&plan.program, &plan.tree)
                    )
                };
                Ok(planned()?.plans.iter().map(line).collect())
            }
            Stage::Plans => print(&planned()?.plans),
            Stage::Steps => Ok(planned()?.code.to_string()),
        }
    })
}

/// Holds stored plans against the model of a case.
pub fn verify(case: &str, plans: &str) -> std::result::Result<String, String> {
    with_case(case, |case, _, _| {
        let plans: Vec<Plan> = parse(plans).map_err(Refusal::internal)?;
        let mut verifier = Verifier::new(&case.model);
        plans.iter().try_for_each(|plan| verifier.verify(plan))?;
        Ok(format!("{} verified\n", plans.len()))
    })
}
