//! The cost of each plan as a formula in the real sizes.

use super::{Candidate, Planner};
use crate::cost::{
    Choice, DENSITY_LEVELS, Estimator, HIGHEST_RATE, RATE_WORK, Real, Routine, Scenario, Sizes,
    profiles, record, trusted_gain,
};
use crate::int::Poly;
use crate::isl::spend;
use crate::model::{Node, Span, Storage};
use crate::refusal::Result;
use crate::target::Target;

const USUAL_LANES: f64 = 4.0;
/// A longer formula would take more time than the calls that it is for.
const MOST_INSTRUCTIONS: usize = 4000;
/// The share of the instances that is taken to pass a test which no sampled one does.
const LEAST_DENSITY: f64 = 0.02;

impl Planner<'_> {
    /// Whether the guard can try the statement's test: it reads only what the nest never writes.
    fn can_sample(&self, statement: usize) -> bool {
        let (model, own) = (&self.inner, &self.inner.statements[statement]);
        let is_settled = |node| match model.nodes[node] {
            Node::Read(cell) => {
                let array = model.nodes[cell].array;
                matches!(&model.arrays[array].storage, Storage::Memory(memory) if memory.tables.is_empty())
                    && model.uses(array).iter().all(|(_, access)| !access.writes())
            }
            _ => crate::cost::is_speculatable(model, node),
        };
        // Until the spans are shown apart, the nest may overwrite a size and have fewer instances.
        model.spans.is_empty()
            && model.row_lengths.is_empty()
            && own.effects.iter().all(|effect| effect.only.as_bool() == Some(true))
            && own
                .test()
                .is_some_and(|test| model.nodes.reachable([test]).into_iter().all(is_settled))
    }

    pub fn choice(&self, plans: &[Candidate]) -> Result<Choice> {
        let (sizes, busiest) = (&self.sizes, plans[0].0.busiest);
        let (products, mut lengths) = (sizes.work(), sizes.variables.clone());
        let rows: Poly = self.inner.spans.iter().map(Span::pieces).sum();
        let rows_input = rows.as_constant().is_none().then(|| {
            lengths.push(rows.clone());
            lengths.len() - 1
        });
        let test = self.inner.statements[busiest].test();
        let sampled = (self.target.estimates && self.can_sample(busiest)).then_some(busiest);
        let work_of = |variable: &dyn Fn(usize) -> Real| {
            let product = |(variables, factor): &(Vec<usize>, i128)| {
                variables.iter().map(|&own| variable(own)).product::<Real>() * *factor as f64
            };
            products.iter().map(product).sum::<Real>()
        };
        let cached_work = work_of(&|own| sizes.variable_in(Scenario::Cached, own).into());
        let lucky = Target { costs: self.target.costs.at_best(), ..self.target.clone() };
        let cached_rate =
            self.cycles(&lucky, None, &sizes.extents(Scenario::Cached), None) / cached_work;
        // With a length of 1 the original may be vector code, whatever its order.
        let large = Estimator::new(
            &self.inner,
            self.target,
            profiles(&self.inner, &sizes.extents(Scenario::Large)),
            0.0,
        );
        let (in_vectors, profiles) = (large.alone(busiest) / USUAL_LANES, &large.profiles);
        // Without `is_real`, the estimates are those for each plan's own scenario.
        let estimates = |is_real: bool| {
            let density = test.filter(|_| sampled.is_some()).map(|test| {
                let levels = DENSITY_LEVELS as f64;
                let level = Real::input(lengths.len(), levels, [1.0, levels]);
                (test, ((level - 1.0) / (levels - 1.0)).max(LEAST_DENSITY))
            });
            let rate = |plan: Option<&Candidate>| {
                let scenario =
                    plan.filter(|_| is_real).map_or(Scenario::Large, |(_, scenario)| *scenario);
                let extents =
                    if is_real { sizes.real_extents(scenario) } else { sizes.extents(scenario) };
                let work = work_of(&|own| {
                    if is_real {
                        Sizes::input(own, 1.0)
                    } else {
                        sizes.variable_in(scenario, own).into()
                    }
                });
                let (costs, tree) = (&self.target.costs, plan.map(|(plan, _)| &plan.tree));
                let mut cycles = self.cycles(
                    if tree.is_some() { self.target } else { &lucky },
                    tree,
                    &extents,
                    density,
                );
                if tree.is_some_and(|tree| tree.is_threaded(busiest)) {
                    cycles = work.if_less(
                        costs.threaded_instances,
                        || cycles,
                        || cycles / costs.threaded_speed_factor,
                    );
                }
                let rows = rows_input
                    .map_or((rows.constant() as f64).into(), |own| Sizes::input(own, 1.0));
                let checks =
                    if tree.is_some() { rows * costs.row_check_cycles } else { 0.0.into() };
                let real_work = work_of(&|own| Sizes::input(own, 1.0));
                ((cycles / work + checks / real_work) * RATE_WORK as f64)
                    .max(1.0)
                    .min(HIGHEST_RATE as f64)
            };
            let mut rates: Vec<_> =
                [None].into_iter().chain(plans.iter().map(Some)).map(rate).collect();
            let trusted = trusted_gain(self.inner.has_loose_results);
            let (mut least, mut best) = (rates[0] / trusted, Real::from(0.0));
            for (position, &own) in rates.iter().enumerate().skip(1) {
                best = own.if_less(least, || (position as f64).into(), || best);
                least = least.min(own);
            }
            rates.push(best);
            rates
        };
        let mut routine = None;
        for is_real in [true, false].into_iter().filter(|_| self.target.estimates) {
            let formula = record(|| estimates(is_real));
            spend(formula.terms.len())?;
            let own = routine
                .insert(Routine::new(&formula, lengths.len() + usize::from(sampled.is_some())));
            log::debug!(
                "a formula of {} terms in {} registers",
                own.instructions.len(),
                own.registers
            );
            if own.instructions.len() <= MOST_INSTRUCTIONS
                && 8 * i128::from(own.registers) <= self.target.stack_bytes() / 4
            {
                break;
            }
        }
        let product = |(variables, factor): &(Vec<usize>, i128)| {
            variables.iter().fold(Poly::from(*factor), |all, &own| all * Poly::var(own as u32))
        };
        let work: Poly = products.iter().map(product).sum();
        let profile = &profiles[busiest];
        let inner = Vec::from_iter(
            (1..=profile.extents.len()).map(|depth| i128::from(depth == profile.extents.len())),
        );
        // A test on data may skip the innermost loop every time.
        let (least_work, cycles_per_work) =
            match test.filter(|test| !profile.varying(&self.inner, &inner).contains(test)) {
                Some(_) => (
                    product(&sizes.product(busiest, inner.len().saturating_sub(1))),
                    self.target.costs.skipped_loop_cycles,
                ),
                None => (work.clone(), cached_rate.typical().min(in_vectors)),
            };
        Ok(Choice { lengths, sampled, work, least_work, cycles_per_work, routine })
    }
}
