//! For the option `self-check`: the cells of each store, by the counters of the loops around it.

use super::writer::Writer;
use crate::int::{Ast, Atom, Cond, Poly};
use crate::ir::{Branch, Kind, Type};
use crate::lanes::{Access, Needs, Node, Parameter, Symbol, atoms};
use crate::lower::self_check::collect;
use crate::lower::{Scan, SelfCheck};
use crate::refusal::{Cause, Result};

impl Writer<'_> {
    /// Whether the node runs when its dominator does. A test on reals counts as passed.
    fn condition(&self, node: Node) -> Option<Cond> {
        let (forms, flow) = (&self.plan.body.forms, &self.plan.body.forms.flow);
        let (links, values) = (&flow.links[&node], &flow.function.values);
        if links.is_certain {
            return Some(true.into());
        }
        let [(from, to)] = links.incoming[..] else { return None };
        let Branch::If(test) = flow.function.blocks[from].branch else { return None };
        if values[test].operands.iter().any(|&own| matches!(values[own].ty, Type::Float { .. })) {
            return Some(true.into());
        }
        let test = forms.fixed(test).filter(|&own| forms.is_hoistable(own))?;
        // A truth value is sign-extended.
        let value = forms.intern(Parameter::Fixed(test));
        let is_first = flow.function.blocks[from].successors[0] == to;
        Some(if is_first { Cond::less(value, 0) } else { Cond::non_negative(value) })
    }

    fn cells_of(&self, store: &Access, needs: &mut Needs) -> Option<Vec<Ast>> {
        let (forms, flow) = (&self.plan.body.forms, &self.plan.body.forms.flow);
        let (mut open, coordinates) =
            (atoms(&store.offset, true), vec![store.offset.floor(store.bytes())]);
        let mut cells = vec![Ast::Instance { index: 0, coordinates }];
        let sweep = store.sweep.and_then(|var| match forms.symbol(var) {
            Symbol::Sweep(count) => Some((var, Some(count - 1))),
            _ => None,
        });
        let loops = flow
            .around(store.block)
            .map(|own| (self.counter(own), forms.exact_repeats(own, needs)));
        for (var, last) in sweep.into_iter().chain(loops) {
            if open.remove(&var) {
                let last = last?;
                open.extend(atoms(&last, true));
                cells = vec![Ast::For { var, first: 0.into(), last, step: 1, body: cells }];
            }
        }
        let above = |node: &Node| {
            let links = &flow.links[node];
            links.dominator.or((links.level != flow.root).then_some(Node::Loop(links.level)))
        };
        let tests = std::iter::successors(Some(Node::Block(store.block)), above)
            .map(|own| self.condition(own));
        let condition = Cond::all(tests.collect::<Option<Vec<_>>>()?);
        open.is_empty().then(|| vec![Ast::If { condition, then: cells, otherwise: Vec::new() }])
    }

    /// Adds to the guard what the check needs.
    pub fn self_check(&mut self) -> Result<SelfCheck> {
        let (body, values) = (&self.plan.body, &self.plan.body.forms.flow.function.values);
        let (mut scans, mut needs, mut polys) = (Vec::new(), Needs::new(), Vec::new());
        for (position, store) in body.accesses.iter().enumerate().filter(|(_, own)| own.writes) {
            let name = body.name(body.group_of[position]);
            let found = store.origin.as_atom().zip(self.cells_of(store, &mut needs));
            let Some((&Atom::Param(base), cells)) = found else {
                return Err(Cause::UnknownCells(name).into());
            };
            needs.extend(store.needs.iter().cloned());
            polys.extend([Poly::param(base), store.offset.clone()]);
            collect(&cells, &mut polys);
            // A local variable may be dead, or never have been set.
            let compared = values[store.base].kind != Kind::Allocate;
            scans.push(Scan {
                name,
                ty: store.ty,
                base,
                offset: store.offset.clone(),
                cells,
                compared,
            });
        }
        let mut used = polys.iter().chain(needs.iter().flat_map(Cond::polys));
        if used.any(|own| !self.is_found(own)) {
            return Err(Cause::UnknownCells(scans[0].name.clone()).into());
        }
        self.require_needs(&needs);
        polys.iter().for_each(|own| self.bind(own));
        let plain =
            body.results.iter().filter(|&&own| !matches!(values[own].ty, Type::Other { .. }));
        let named =
            plain.map(|&own| (own, body.forms.host.name(own).unwrap_or_else(|| "a result".into())));
        Ok(SelfCheck { guard: Vec::new(), scans, results: named.collect() })
    }
}
