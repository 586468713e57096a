//! One region from its lifted form to its steps.

use super::{Driver, Outcome, Replacement};
use crate::ir::Region;
use crate::isl::Context;
use crate::lower::{self, Code, SelfCheck};
use crate::model::Model;
use crate::options::Options;
use crate::plan::Plan;
use crate::refusal::{Cause, Kind, Result, contain};
use crate::replay::{self, Case};
use crate::report::{Descriptions, Subject, Summary};
use crate::search::Problem;
use crate::target::Target;
use crate::verify::Verifier;
use crate::{build, cost};

/// Brackets a phase in the compiler's time trace.
type Trace<'a> = &'a dyn Fn(Option<&str>);

/// Verified plans, and their code.
pub struct Planned {
    pub plans: Vec<Plan>,
    pub code: Code,
    /// Why an array was not expanded.
    pub notes: Vec<String>,
}

fn phase<T>(trace: Trace, name: &str, run: impl FnOnce() -> T) -> T {
    struct Scope<'a>(Trace<'a>);
    impl Drop for Scope<'_> {
        fn drop(&mut self) {
            self.0(None);
        }
    }
    trace(Some(name));
    let _scope = Scope(trace);
    run()
}

/// Everything between the model and the steps. It may take three quarters of the budget that is
/// left, of which a third is kept for a second try without tiles.
pub fn plan(
    model: &Model,
    target: &Target,
    options: &Options,
    context: &Context,
    trace: Trace,
) -> Result<Planned> {
    if model.statements.is_empty() {
        return Err(Cause::NoEffect.into());
    } else if !options.force && cost::is_too_short(model)? {
        return Err(Cause::TooShort.into());
    }
    let quarter = context.left() / 4;
    context.hold_back(2 * quarter);
    let problem = phase(trace, "Orthant dependences", || Problem::new(model, options))?;
    let mut verifier = Verifier::new(model);
    let mut finish = |thorough| {
        let plans = phase(trace, "Orthant schedule", || problem.plans(target, options, thorough))?;
        phase(trace, "Orthant check", || plans.iter().try_for_each(|plan| verifier.verify(plan)))?;
        let code = phase(trace, "Orthant lower", || lower::lower(&plans[0], target, options))?;
        Ok(Planned { plans, code, notes: problem.notes.clone() })
    };
    finish(true).or_else(|refusal: crate::refusal::Refusal| {
        if !matches!(refusal.kind(), Kind::Budget | Kind::Limit) {
            return Err(refusal);
        }
        // Tiles are what makes scheduling and code generation dear.
        log::info!("trying without tiles: {}", refusal.cause);
        context.hold_back(quarter);
        finish(false).map_err(|second| if second.kind() == Kind::NoGain { refusal } else { second })
    })
}

impl Driver<'_> {
    /// Takes what it spends out of `left`.
    pub(super) fn attempt(&self, region: Region, left: &mut u64) -> Outcome {
        let (context, mut descriptions) = (Context::new(*left), Descriptions::default());
        let trace = |name: Option<&str>| self.host.trace(name);
        let model = contain(|| {
            phase(&trace, "Orthant model", || {
                build::build(self.function, self.host, self.target, &region)
            })
        });
        *left = context.left();
        let result = model.and_then(|model| {
            let planned = contain(|| plan(&model, self.target, self.options, &context, &trace));
            *left = context.left();
            contain(|| self.describe(&region, &model, planned, &context, &mut descriptions))
        });
        if let Err(refusal) = &result {
            log::info!("{}: {:?}: {}", self.function.name, region.nests, refusal.cause);
        }
        log::debug!("{left} operations are left");
        Outcome { nests: region.nests, result, descriptions }
    }

    /// Descriptions and the self-check come last, so that asking for them changes no plan.
    fn describe(
        &self,
        region: &Region,
        model: &Model,
        planned: Result<Planned>,
        context: &Context,
        descriptions: &mut Descriptions,
    ) -> Result<Replacement> {
        let Self { host, target, options, .. } = *self;
        let plan = planned.as_ref().ok().map(|planned| (&planned.plans[0], &planned.code));
        let subject = Subject {
            model: plan.map_or(model, |(_, code)| &code.program),
            plan,
            host,
            options,
            context,
        };
        *descriptions = subject.describe(self.prints);
        if options.dump.is_some() {
            let case = Case {
                options: options.for_replay(),
                target: target.clone(),
                model: model.clone(),
            };
            descriptions.case = subject.aside(|| replay::print(&case)).ok();
        }
        let self_check = (options.self_check && plan.is_some())
            .then(|| subject.aside(|| SelfCheck::new(model, subject.model, host, target)))
            .transpose();
        let Planned { plans, code, notes } = planned?;
        let unchecked = self_check.as_ref().err().map(|refusal| refusal.cause.to_string());
        let summary =
            Summary { unchecked, ..Summary::new(&code.program, &plans[0], &code, &notes) };
        let (self_check, marked_locals) = (self_check.unwrap_or(None), model.marked_locals.clone());
        Ok(Replacement { region: region.clone(), code, summary, self_check, marked_locals })
    }
}
