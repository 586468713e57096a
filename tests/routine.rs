//! A routine, which reuses registers, computes what its formula does.

use orthant_core::cost::{Formula, Operator, Routine, Term};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const INPUTS: usize = 3;

/// Runs a routine as the guard does, which has no extremes and no instruction for an input.
fn run(routine: &Routine, inputs: &[f64]) -> Vec<f64> {
    let mut registers = inputs.to_vec();
    registers.resize(routine.registers as usize, f64::NAN);
    for &(result, term) in &routine.instructions {
        let value = |register: u32| registers[register as usize];
        registers[result as usize] = match term {
            Term::Constant(bits) => f64::from_bits(bits),
            Term::Apply(Operator::Add, a, b) => value(a) + value(b),
            Term::Apply(Operator::Sub, a, b) => value(a) - value(b),
            Term::Apply(Operator::Mul, a, b) => value(a) * value(b),
            Term::Apply(Operator::Div, a, b) => value(a) / value(b),
            Term::IfLess([a, b, c, d]) => value(if value(a) < value(b) { c } else { d }),
            Term::Apply(..) | Term::Input(_) => panic!("{term:?} is no instruction"),
        };
    }
    routine.results.iter().map(|&register| registers[register as usize]).collect()
}

fn formulas() -> impl Strategy<Value = Formula> {
    use Operator::*;
    let term = (0..8_usize, select(&[Add, Sub, Mul, Div, Min, Max][..]), any::<[Index; 4]>());
    (vec(term, 1..40), vec(any::<Index>(), 1..5)).prop_map(|(drawn, results)| {
        let mut terms = vec![Term::Input(0)];
        for (kind, operator, places) in drawn {
            let [a, b, c, d] = places.map(|place| place.index(terms.len()) as u32);
            terms.push(match kind {
                0 => Term::Input(places[0].index(INPUTS)),
                1 => Term::Constant((f64::from(a) + 0.5).to_bits()),
                2 => Term::IfLess([a, b, c, d]),
                _ => Term::Apply(operator, a, b),
            });
        }
        let results = results.iter().map(|place| place.index(terms.len()) as u32).collect();
        Formula { terms, results }
    })
}

proptest! {
    #[test]
    fn a_routine_gives_what_its_formula_does(formula in formulas(), inputs in vec(1.0..100.0, INPUTS)) {
        // A recorded formula neither overflows nor divides by zero.
        let every_term = Formula { results: (0..formula.terms.len() as u32).collect(), ..formula.clone() };
        prop_assume!(every_term.evaluate(&inputs).iter().all(|value| value.is_finite()));
        prop_assert_eq!(run(&Routine::new(&formula, INPUTS), &inputs), formula.evaluate(&inputs));
    }
}

#[test]
fn a_chain_needs_one_register_beside_the_inputs() {
    let chain = (0..100).map(|last| Term::Apply(Operator::Add, last, 0));
    let terms = [Term::Input(0)].into_iter().chain(chain).collect();
    let routine = Routine::new(&Formula { terms, results: vec![100] }, 1);
    assert_eq!((routine.registers, run(&routine, &[2.0])), (2, vec![202.0]));
}
