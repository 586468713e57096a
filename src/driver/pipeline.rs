//! One region from its lifted form to its steps.

use super::{Driver, Form, Outcome, Replacement};
use crate::build::Guesses;
use crate::deps::dependences;
use crate::ir::Region;
use crate::isl::Context;
use crate::lower::{self, Code, SelfCheck};
use crate::model::Model;
use crate::options::{Choose, Options};
use crate::plan::Plan;
use crate::refusal::{Cause, Kind, Refusal, Result, contain};
use crate::report::case::{self, Case};
use crate::report::{Descriptions, Subject, Summary};
use crate::search::{Candidate, Obstacle, Planner};
use crate::target::Target;
use crate::verify::Verifier;
use crate::{build, cost, storage};

/// Each reserve is this part of the budget.
const RESERVED_PART: u64 = 8;
/// A nest that has taken more than this part of the budget gets no further versions.
const MODEST_PART: u64 = 4;

/// What a model with guessed steps has to gain over the general one, since its guard may fail.
const GUESSED_GAIN: f64 = 1.5;

/// Brackets a phase in the compiler's time trace.
type Trace<'a> = &'a dyn Fn(Option<&str>);

/// Verified plans, and their code.
pub struct Planned {
    pub plans: Vec<Plan>,
    pub code: Code,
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

/// The model without the false dependences that can be removed, and why an array was not expanded.
pub fn rewrite(model: &Model, options: &Options, trace: Trace) -> Result<(Model, Vec<String>)> {
    if model.statements.is_empty() {
        return Err(Cause::NoEffect.into());
    } else if !options.force && cost::is_too_short(model)? {
        return Err(Cause::TooShort.into());
    }
    phase(trace, "Orthant storage", || storage::rewrite(model, options.expand))
}

/// From the model and its rewritten program to the steps. Of the budget that is left, it keeps a
/// part for a second try without tiles, and another for the nests inside.
pub fn plan(
    [model, program]: [&Model; 2],
    target: &Target,
    options: &Options,
    context: &Context,
    trace: Trace,
) -> Result<Planned> {
    let part = context.left() / RESERVED_PART;
    context.hold_back(2 * part);
    let dependences = phase(trace, "Orthant dependences", || dependences(program))?;
    let mut verifier = Verifier::new(model);
    let mut finish = |thorough| {
        let mut planner = Planner::new(program, &dependences, target, options, thorough)?;
        let mut lowered = |(plan, _): &Candidate| {
            phase(trace, "Orthant check", || verifier.verify(plan))?;
            phase(trace, "Orthant lower", || lower::version(plan, target, options))
        };
        let mut plans = vec![phase(trace, "Orthant schedule", || planner.first())?];
        let mut versions = vec![lowered(&plans[0])?];
        let chooses = !options.force || options.choose == Choose::Rotate;
        let further = [Planner::for_cached_sizes, Planner::for_a_short_size];
        for search in further.into_iter().filter(|_| {
            chooses
                && thorough
                && target.estimates
                && options.budget - context.left() < options.budget / MODEST_PART
        }) {
            let found = phase(trace, "Orthant schedule", || search(&mut planner, &plans));
            match found.and_then(|found| found.map(|plan| Ok((lowered(&plan)?, plan))).transpose())
            {
                Ok(Some((version, plan))) => {
                    versions.push(version);
                    plans.push(plan);
                }
                Err(refusal) if refusal.kind() == Kind::Internal => return Err(refusal),
                _ => {}
            }
        }
        // The nests inside need nothing now.
        context.hold_back(0);
        let choice = chooses.then(|| planner.choice(&plans)).transpose()?;
        let code = phase(trace, "Orthant lower", || {
            lower::guarded(&plans[0].0, versions, choice, target, options)
        })?;
        Ok(Planned { plans: plans.into_iter().map(|(plan, _)| plan).collect(), code })
    };
    finish(true).or_else(|refusal: Refusal| {
        if !matches!(refusal.kind(), Kind::Budget | Kind::Limit) {
            return Err(refusal);
        }
        // Tiles are what makes scheduling and code generation dear.
        log::info!("trying without tiles: {}", refusal.cause);
        context.hold_back(part);
        finish(false).map_err(|second| if second.kind() == Kind::NoGain { refusal } else { second })
    })
}

impl Driver<'_> {
    /// Takes what it spends out of `left`.
    pub(super) fn attempt(&self, region: Region, left: &mut u64) -> Outcome {
        let mut guesses = Guesses::new();
        let general = self.attempt_under(region.clone(), &mut guesses, left);
        if guesses.is_empty() || general.is(&[Kind::Internal]) {
            return general;
        }
        let special = self.attempt_under(region, &mut guesses, left);
        let gain = |own: &Outcome| own.result.as_ref().map_or(0.0, |found| found.summary.gain);
        if special.is(&[Kind::Internal]) || gain(&special) > GUESSED_GAIN * gain(&general) {
            special
        } else {
            general
        }
    }

    /// Replaces `guesses` by those that the model suggests.
    fn attempt_under(&self, region: Region, guesses: &mut Guesses, left: &mut u64) -> Outcome {
        let (context, mut descriptions) = (Context::new(*left), Descriptions::default());
        context.hold_back(*left / RESERVED_PART);
        let trace = |name: Option<&str>| self.host.trace(name);
        let model = contain(|| {
            phase(&trace, "Orthant model", || {
                build::build(self.function, self.host, self.target, &region, guesses)
            })
        });
        *left = context.left();
        let result = model.and_then(|(model, further)| {
            *guesses = further;
            let rewritten = contain(|| rewrite(&model, self.options, &trace));
            let planned = rewritten.as_ref().map_err(Refusal::clone).and_then(|(program, _)| {
                contain(|| plan([&model, program], self.target, self.options, &context, &trace))
            });
            *left = context.left();
            let (program, notes) = rewritten.unwrap_or_else(|_| (model.clone(), Vec::new()));
            let planned = planned.map_err(|refusal| self.explained(refusal, &program, &context));
            contain(|| {
                self.describe(
                    &region,
                    [&model, &program],
                    &notes,
                    planned,
                    &context,
                    &mut descriptions,
                )
            })
        });
        if let Err(refusal) = &result {
            log::info!("{}: {:?}: {}", self.function.name, region.nests, refusal.cause);
        }
        log::debug!("{left} operations are left");
        Outcome { nests: region.nests, result, descriptions }
    }

    /// Names the dependence that stands in the way of a gain. That takes further searches, on a
    /// budget of their own, and so is done only for someone who reads the answer.
    fn explained(&self, refusal: Refusal, program: &Model, context: &Context) -> Refusal {
        if refusal.cause != Cause::GoodOrder || !self.explains {
            return refusal;
        }
        context.allow(self.options.budget);
        let found = contain(|| {
            Planner::obstacle(program, &dependences(program)?, self.target, self.options)
        });
        match found {
            Ok(None) => refusal,
            Ok(Some(Obstacle { array, ends })) => {
                let lines = match ends.map(|own| self.host.line(own)) {
                    [Some(from), Some(to)] if from == to => {
                        format!(" between iterations of line {from}")
                    }
                    [Some(from), Some(to)] => format!(" from line {from} to line {to}"),
                    _ => String::new(),
                };
                Cause::Dependence(array, lines).into()
            }
            Err(_) => Cause::NoneFound.into(),
        }
    }

    /// Descriptions and the self-check come last, so that asking for them changes no plan.
    fn describe(
        &self,
        region: &Region,
        [model, program]: [&Model; 2],
        notes: &[String],
        planned: Result<Planned>,
        context: &Context,
        descriptions: &mut Descriptions,
    ) -> Result<Replacement> {
        let Self { host, target, options, .. } = *self;
        let plan = planned.as_ref().ok().map(|planned| (&planned.plans[0], &planned.code));
        let subject = Subject {
            model: plan.map_or(program, |(_, code)| code.versions[0].model()),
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
            descriptions.case = subject.aside(|| case::print(&case)).ok();
        }
        let self_check = plan
            .filter(|_| options.self_check)
            .map(|(plan, _)| subject.aside(|| SelfCheck::new(model, &plan.program, host, target)))
            .transpose();
        let Planned { plans, code } = planned?;
        let unchecked = self_check.as_ref().err().map(|refusal| refusal.cause.to_string());
        let summary = Summary { unchecked, ..Summary::new(&plans, &code, notes) };
        let (self_check, marked_locals) = (self_check.unwrap_or(None), model.marked_locals.clone());
        Ok(Replacement {
            region: region.clone(),
            code,
            summary,
            self_check,
            marked_locals,
            form: Form::Polyhedral,
        })
    }
}
