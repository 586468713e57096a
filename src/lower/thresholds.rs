//! The part of the guard that looks at how much work a call holds.

use super::code::Step;
use super::guard::Progress;
use super::writer::Writer;
use crate::cost::Choice;
use crate::int::{Atom, Cond, Poly, bounds};
use crate::model::Reason;
use crate::plan::Plan;
use crate::refusal::{Cause, Result};
use crate::target::Target;

/// A call is looked at only if the original loops would take this many times as long as that does.
pub const LEAST_RETURN: f64 = 30.0;
/// The same where no estimate at the real sizes can follow.
const LEAST_BLIND_RETURN: f64 = 300.0;

/// Where there is enough work to start threads.
pub fn for_threads(plan: &Plan, target: &Target) -> Result<Cond> {
    let (statement, work) =
        (&plan.program.statements[plan.busiest], target.costs.threaded_instances as i128);
    let mut product = Poly::from(1);
    for dim in 0..statement.depth() {
        // Clamped, so that the product of all lengths stays small.
        let length = Poly::min([
            Poly::max([bounds(&statement.domain, dim)?.length(), 0.into()]),
            work.into(),
        ]);
        product = Poly::min([product * length, work.into()]);
    }
    Ok(Cond::at_most(work, product))
}

impl Writer<'_> {
    /// Sends a small call to the original. The inputs of the choice are the first variables.
    pub fn threshold(
        &mut self,
        choice: &Choice,
        force: bool,
        progress: &mut Progress,
    ) -> Result<()> {
        let (costs, inputs) = (&self.target.costs, choice.lengths.len() as u32);
        (0..=inputs).for_each(|_| _ = self.new_var());
        let tests: usize =
            self.model.requirements.iter().map(|each| each.condition.polys().len()).sum();
        let sampling = choice.sampled.map_or(0.0, |_| costs.sampling_cycles);
        let cycles = costs.choice_cycles + sampling + tests as f64 * costs.guard_step_cycles;
        let factor = if choice.routine.is_some() { LEAST_RETURN } else { LEAST_BLIND_RETURN };
        // The product may wrap, since either answer is right.
        let condition =
            Cond::at_most((cycles * factor / choice.cycles_per_work) as i128, &choice.least_work);
        self.take_lengths(choice, true, progress)?;
        match condition.as_bool().or(force.then_some(true)) {
            Some(false) if !force => return Err(Cause::TooShort.into()),
            None => self.push(Step::Require { condition, bits: 64, reason: Reason::Worthwhile }),
            _ => {}
        }
        Ok(())
    }

    /// The inputs that the threshold has not needed.
    pub fn other_inputs(&mut self, choice: &Choice, progress: &mut Progress) -> Result<()> {
        self.take_lengths(choice, false, progress)?;
        let Some(statement) = choice.sampled else { return Ok(()) };
        let steps = self.body(|writer| writer.sample(statement, choice.lengths.len() as u32))?;
        self.bind_for(&steps, progress)?;
        steps.into_iter().for_each(|step| self.push(step));
        Ok(())
    }

    fn take_lengths(
        &mut self,
        choice: &Choice,
        in_work: bool,
        progress: &mut Progress,
    ) -> Result<()> {
        for (var, length) in (0..)
            .zip(&choice.lengths)
            .filter(|(var, _)| choice.least_work.has(&Atom::Var(*var)) == in_work)
        {
            self.bind_all([length], progress)?;
            self.push(Step::Assign(var, length.clone()));
        }
        Ok(())
    }
}
