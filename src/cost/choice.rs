//! What the guard needs to choose among the original loops and the plans.

use super::{Formula, Operator, Term};
use crate::int::Poly;

/// An estimate counts cycles for so much work.
pub const RATE_WORK: i128 = 1 << 10;
/// The greatest estimate.
pub const HIGHEST_RATE: i128 = (1 << 31) - 1;
/// A sample of a test on data gives a number from 1, where none passes, to this.
pub const DENSITY_LEVELS: i128 = 5;

/// A smaller estimated gain may be a loss, and is left to the clock to find. Where versions may
/// differ in their bits, no clock can correct the estimate.
pub fn trusted_gain(has_loose_results: bool) -> f64 {
    if has_loose_results { 1.8 } else { 1.4 }
}

pub struct Choice {
    /// The formula's first inputs.
    pub lengths: Vec<Poly>,
    /// The statement whose test on data is sampled, for the last input.
    pub sampled: Option<usize>,
    /// Roughly the number of instances. `Var(k)` is the length `k`.
    pub work: Poly,
    /// The part of it that is done whatever the data, and the least that a unit of that takes.
    pub least_work: Poly,
    pub cycles_per_work: f64,
    /// Gives an estimate for the original, one for each plan, and then the position of the best.
    /// Without it, the first plan serves all calls that are large enough.
    pub routine: Option<Routine>,
}

/// A formula as instructions on a few registers, of which the first hold the inputs.
#[derive(Clone)]
pub struct Routine {
    /// Each with the register that it sets. The operands are registers too.
    pub instructions: Vec<(u32, Term)>,
    pub results: Vec<u32>,
    pub registers: u32,
}

impl Routine {
    pub fn new(formula: &Formula, inputs: usize) -> Self {
        let mut last_use = vec![0; formula.terms.len()];
        for (position, term) in formula.terms.iter().enumerate() {
            term.operands().into_iter().for_each(|operand| last_use[operand as usize] = position);
        }
        formula.results.iter().for_each(|&result| last_use[result as usize] = usize::MAX);
        let (mut registers, mut free) = (inputs.max(1) as u32, Vec::new());
        let (mut homes, mut instructions) = (Vec::<u32>::new(), Vec::new());
        for (position, &term) in formula.terms.iter().enumerate() {
            if let Term::Input(index) = term {
                homes.push(index as u32);
                continue;
            }
            for operand in term.operands().into_iter().map(|operand| operand as usize) {
                if last_use[operand] == position
                    && homes[operand] as usize >= inputs
                    && !free.contains(&homes[operand])
                {
                    free.push(homes[operand]);
                }
            }
            let home = free.pop().unwrap_or(registers);
            registers = registers.max(home + 1);
            instructions.push((
                home,
                match term.map(|operand| homes[operand as usize]) {
                    Term::Apply(Operator::Min, a, b) => Term::IfLess([a, b, a, b]),
                    Term::Apply(Operator::Max, a, b) => Term::IfLess([a, b, b, a]),
                    other => other,
                },
            ));
            homes.push(home);
        }
        let results = formula.results.iter().map(|&result| homes[result as usize]).collect();
        Self { instructions, results, registers }
    }
}
