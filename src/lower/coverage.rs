//! Holds the loops that isl generates against the sets that they are to scan.
//!
//! Only sets with quotients are checked: there isl rewrites conditions freely, and has been wrong.

use crate::int::{Ast, Atom, Cond, Instances, Poly};
use crate::isl::{Dim, Set};
use crate::refusal::{Refusal, Result};

/// Refuses `nodes` unless they visit each instance, and nothing else.
pub fn check(nodes: &[Ast], instances: &Instances) -> Result<()> {
    for (index, schedule) in instances.schedules.iter().enumerate() {
        let wanted = schedule.domain().intersect_params(instances.context);
        if wanted.remove_divs().is_subset(&wanted)? {
            continue;
        }
        let found = visited(nodes, index, wanted.dim(Dim::Out)?);
        if !found.intersect_params(instances.context).is_equal(&wanted)? {
            return Err(Refusal::internal("isl's loops do not scan their set"));
        }
    }
    Ok(())
}

/// The points with `dims` coordinates at which `nodes` run the instance `wanted`.
fn visited(nodes: &[Ast], wanted: usize, dims: usize) -> Set {
    let inside = |nodes: &[Ast], condition: Cond| {
        visited(nodes, wanted, dims).intersect(&condition.to_isl(dims))
    };
    let of_node = |node: &Ast| match node {
        Ast::For { var, first, last, step, body } => {
            let (counter, travelled) = (Poly::var(*var), Poly::var(*var) - first);
            let range = Cond::all([
                Cond::at_most(first, &counter),
                Cond::at_most(&counter, last),
                Cond::zero(travelled.modulo(*step)),
            ]);
            inside(body, range).project_out_param_id(&Atom::Var(*var).id())
        }
        Ast::If { condition, then, otherwise } => {
            inside(then, condition.clone()).union(&inside(otherwise, !condition.clone()))
        }
        Ast::Instance { index, coordinates } if *index == wanted => {
            let each = coordinates.iter().enumerate();
            Cond::all(each.map(|(dim, value)| Cond::zero(Poly::iter(dim) - value))).to_isl(dims)
        }
        Ast::Instance { .. } => Set::nothing(dims),
    };
    nodes.iter().map(of_node).fold(Set::nothing(dims), |all, more| all.union(&more)).coalesce()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::int::function;

    #[test]
    fn only_the_exact_loop_passes() {
        let _context = crate::isl::Context::new(1 << 20);
        let (i, n) = (Poly::iter(0), Poly::param(0));
        let evens =
            Cond::all([Cond::at_most(0, &i), Cond::at_most(&i, &n), Cond::zero(i.modulo(2))]);
        let instances = Instances {
            schedules: &[function(1, [&i]).intersect_domain(&evens.to_isl(1))],
            vars: &[0],
            context: &Set::everything(0).params(),
            atomic: false,
        };
        let passes = |last: Poly, step| {
            let body = vec![Ast::Instance { index: 0, coordinates: vec![Poly::var(0)] }];
            check(&[Ast::For { var: 0, first: 0.into(), last, step, body }], &instances).is_ok()
        };
        assert!(passes(n.clone(), 2));
        assert!(!passes(n.clone() - 1, 2));
        assert!(!passes(n.clone(), 1));
    }
}
