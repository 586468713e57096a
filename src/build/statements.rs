//! The third phase: a statement for each store and each assignment, with the whole computation of its value.
//!
//! A value is computed again by each statement that needs it. Where that would be wrong or costly,
//! it is captured in a scalar of its own at the place where it is defined.

use super::arrays::Cells;
use super::control::Predicate;
use super::dataflow::{self, Dataflow, Home};
use super::survey::{Side, Survey};
use crate::ir::{ExprKind, IntOp, Kind, Moment, Op, Place, Type, ValueId};
use crate::isl::spend;
use crate::model::{
    ArrayId, Cell, Effect, LoopKey, Model, Node, NodeId, Param, Statement, Storage,
};
use crate::refusal::{Refusal, Result};
use std::collections::{BTreeMap, BTreeSet, HashMap};

struct StatementBuilder<'a> {
    survey: &'a Survey<'a>,
    model: &'a mut Model,
    cells: &'a Cells,
    flow: Dataflow,
    known: HashMap<(ValueId, Moment), NodeId>,
    /// Set while a statement's predicate is formed.
    undecided: bool,
    captures: BTreeMap<ValueId, Cell>,
    /// Captures and variables that are read but have no statements yet.
    pending_captures: Vec<ValueId>,
    pending_variables: Vec<ArrayId>,
    read_variables: BTreeSet<ArrayId>,
    /// Set if calls other than square roots may write errno.
    errno: Option<Cell>,
    statements: Vec<(Place, Statement)>,
}

pub fn form(survey: &Survey, model: &mut Model, cells: &Cells) -> Result<()> {
    let flow = dataflow::trace(survey, model, cells)?;
    let (function, graph) = (survey.function, survey.graph);
    let values: Vec<_> = graph.ids().flat_map(|site| graph.values(site)).copied().collect();
    let ordered = values
        .iter()
        .any(|&value| function.values[value].kind == Kind::SetsErrno { square_root: false });
    let errno = ordered.then(|| {
        Cell::owned(model.add_array("errno", 4, 0, Storage::Errno), Vec::new(), Type::Int(32))
    });
    let mut builder = StatementBuilder {
        survey,
        model,
        cells,
        flow,
        known: HashMap::new(),
        undecided: false,
        captures: BTreeMap::new(),
        pending_captures: Vec::new(),
        pending_variables: Vec::new(),
        read_variables: BTreeSet::new(),
        errno,
        statements: Vec::new(),
    };
    for &value in &values {
        match function.values[value].kind {
            Kind::SetsErrno { .. } => drop(builder.capture(value)),
            Kind::Marker => {
                let locals = function.values[value]
                    .operands
                    .iter()
                    .filter(|&&local| function.values[local].kind == Kind::Allocate);
                builder.model.marked_locals.extend(locals);
            }
            _ if function.writes(value) => builder.form_write(value)?,
            _ => {}
        }
    }
    builder.form_results(&values)?;
    builder.form_pending()?;
    let mut statements = builder.statements;
    statements.sort_by_key(|(place, _)| *place);
    for (_, statement) in statements {
        if !statement.domain.intersect_params(&model.context).is_empty()? {
            model.statements.push(statement);
        }
    }
    for (index, statement) in model.statements.iter_mut().enumerate() {
        for (position, effect) in statement.effects.iter_mut().enumerate() {
            effect.source = Some((index, position));
        }
    }
    Ok(())
}

impl StatementBuilder<'_> {
    /// The parameter for an instruction that only the guard may evaluate, if this is one.
    fn settled_by_guard(&mut self, id: ValueId) -> Option<Node> {
        let value = &self.survey.function.values[id];
        if matches!(value.kind, Kind::Pure { op: Op::ThreadLocal, .. }) {
            let operands =
                value.operands.iter().map(|&own| self.add(self.survey.outside(own))).collect();
            return Some(self.survey.settled(self.model, id, operands));
        }
        let is_copy =
            |param: &Param| matches!(self.model.nodes[param.node], Node::Copy(of, _) if of == id);
        let index = self
            .model
            .params
            .iter()
            .position(is_copy)
            .filter(|_| self.survey.is_evaluated_once(id));
        index.map(|index| Node::Param(index as u32))
    }
    fn place(&self, value: ValueId) -> Place {
        self.survey.graph.place(value).expect("in the region")
    }

    fn moment(&self, place: Place) -> Moment {
        Moment { place, undecided: self.undecided }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.model.nodes.add(node)
    }

    fn push(&mut self, place: Place, origin: ValueId, stores: Vec<(Cell, NodeId)>) -> Result<()> {
        let site = &self.survey.graph.sites[place.site];
        let mut loops: Vec<_> = site.loops.iter().copied().map(LoopKey::Source).collect();
        let (mut domain, mut class) = (self.survey.domain(place.site).clone(), site.leader.index());
        let mut predicate = self.survey.predicate(place.site);
        if let Some(to) = place.toward.filter(|_| site.successors().len() > 1) {
            (domain, class) =
                (self.survey.edge_domain(place.site, to).coalesce(), self.model.fresh());
            predicate = self.survey.edge_predicate(place.site, to);
        } else if self.survey.sweeps.contains_key(&origin) {
            (domain, class) = (self.survey.instances_of(origin)?, self.model.fresh());
            loops.push(LoopKey::Own(class));
        }
        self.undecided = true;
        let when = (predicate != Predicate::always())
            .then(|| self.predicate(&predicate, place))
            .transpose()?;
        self.undecided = false;
        let effect = |(cell, value)| Effect {
            when,
            ..Effect::new(self.model.nodes.cell(cell), value, origin)
        };
        let effects = stores.into_iter().map(effect).collect();
        self.statements.push((place, Statement { loops, domain, class, effects }));
        Ok(())
    }

    fn cell(&mut self, side: Side, place: Place) -> Result<Cell> {
        let (cell, affine) = self.cells[&side].clone()?;
        let pointer =
            (!affine).then(|| self.value(self.survey.pointer_of(side), place)).transpose()?;
        Ok(Cell { pointer, ..cell })
    }

    fn form_write(&mut self, write: ValueId) -> Result<()> {
        let (place, instruction) = (self.place(write), &self.survey.function.values[write]);
        let cell = self.cell((write, false), place)?;
        let value = match instruction.kind {
            Kind::Copy { .. } => {
                let source = self.cell((write, true), place)?;
                self.model.nodes.read(source)
            }
            Kind::Fill => {
                let (byte, word) = (
                    self.value(instruction.operands[1], place)?,
                    Type::Int(8 * cell.ty.bytes() as u32),
                );
                let ones = self
                    .add(Node::Constant((0..cell.ty.bytes()).map(|k| 1 << (8 * k)).sum(), word));
                let wide = self.add(Node::Int(IntOp::Extend { signed: false }, word, vec![byte]));
                let repeated = self.add(Node::Int(IntOp::Mul, word, vec![wide, ones]));
                self.add(Node::Reinterpret(repeated, cell.ty))
            }
            _ => self.value(instruction.operands[0], place)?,
        };
        self.push(place, write, vec![(cell, value)])
    }

    /// Finds a scalar for each value that is used after the region.
    fn form_results(&mut self, values: &[ValueId]) -> Result<()> {
        let (function, graph) = (self.survey.function, self.survey.graph);
        let (after, end) =
            (graph.blocks_after(), Place { site: graph.exit(), toward: None, step: 1 });
        let mut results = Vec::new();
        for &value in
            values.iter().filter(|&&value| graph.dominates(self.place(value).site, end.site))
        {
            let used_after =
                |&user: &ValueId| match (&function.values[user], function.values[user].home) {
                    (phi @ crate::ir::Value { kind: Kind::Phi(blocks), .. }, Some((block, _))) => {
                        let leaves =
                            |from| block == graph.region.target && graph.region.exiting == [from];
                        blocks.iter().zip(&phi.operands).any(|(&from, &operand)| {
                            operand == value && (after.contains(&from) || leaves(from))
                        })
                    }
                    (_, home) => home.is_some_and(|(block, _)| after.contains(&block)),
                };
            if function.values[value].users.iter().any(used_after)
                || graph.region.wanted.contains(&value)
            {
                results.push(value);
            }
        }
        for value in results {
            let node = self.value(value, end)?;
            let cell = match self.model.nodes[node] {
                Node::Read(cell)
                    if matches!(
                        self.model.arrays[self.model.nodes[cell].array].storage,
                        Storage::Scalar
                    ) =>
                {
                    cell
                }
                _ => {
                    let cell = self.scalar(value);
                    self.push(end, value, vec![(cell.clone(), node)])?;
                    self.model.nodes.cell(cell)
                }
            };
            self.model.results.push((value, cell));
        }
        Ok(())
    }

    fn form_pending(&mut self) -> Result<()> {
        loop {
            if let Some(value) = self.pending_captures.pop() {
                let defined = self.place(value);
                let place = Place { step: defined.step.max(1), ..defined };
                let mut stores =
                    vec![(self.captures[&value].clone(), self.definition(value, place)?)];
                if let (Kind::SetsErrno { .. }, Some(errno)) =
                    (&self.survey.function.values[value].kind, self.errno.clone())
                {
                    stores.push((errno, self.add(Node::Constant(0, Type::Int(32)))));
                }
                self.push(place, value, stores)?;
            } else if let Some(variable) = self.pending_variables.pop() {
                for assignment in self
                    .flow
                    .assignments
                    .clone()
                    .into_iter()
                    .filter(|each| each.variable.array == variable)
                {
                    let value = match assignment.place.toward {
                        None if !self.captures.contains_key(&assignment.value)
                            && !self.survey.is_evaluated_once(assignment.value) =>
                        {
                            self.definition(assignment.value, assignment.place)?
                        }
                        _ => self.value(assignment.value, assignment.place)?,
                    };
                    self.push(
                        assignment.place,
                        assignment.value,
                        vec![(assignment.variable, value)],
                    )?;
                }
            } else {
                return Ok(());
            }
        }
    }

    fn scalar(&mut self, value: ValueId) -> Cell {
        let (ty, name) = (self.survey.function.values[value].ty, self.survey.name_of(value));
        let array = self.model.add_array(&name, ty.bytes(), 0, Storage::Scalar);
        self.model.arrays[array].single_definition = true;
        Cell::owned(array, Vec::new(), ty)
    }

    fn capture(&mut self, value: ValueId) -> NodeId {
        if !self.captures.contains_key(&value) {
            let cell = self.scalar(value);
            self.captures.insert(value, cell);
            self.pending_captures.push(value);
        }
        self.model.nodes.read(self.captures[&value].clone())
    }

    /// A read of a cell that holds the value at `place`.
    fn at_home(&mut self, value: ValueId, place: Place) -> Result<Option<NodeId>> {
        let (graph, defined) = (self.survey.graph, self.place(value));
        // A load or a PHI may stand in one arm of a choice; a store must be sure to have happened.
        let available = |home: &&Home| {
            let is_variable = home.cell.subscripts.is_empty();
            home.since < place
                && (home.since == defined
                    || is_variable
                    || (graph.dominates(home.since.site, place.site)
                        && (!self.undecided
                            || graph.sites[home.since.site].leader
                                == graph.sites[defined.site].leader)))
        };
        for home in self.flow.homes.get(&value).into_iter().flatten().filter(available) {
            if self.flow.is_intact(self.survey, self.model, home, self.moment(place))? {
                if home.cell.subscripts.is_empty() && self.read_variables.insert(home.cell.array) {
                    self.pending_variables.push(home.cell.array);
                }
                return Ok(Some(self.model.nodes.read(home.cell.clone())));
            }
        }
        Ok(None)
    }

    /// The value as a statement at `place` can get it.
    fn value(&mut self, id: ValueId, place: Place) -> Result<NodeId> {
        if self.survey.graph.place(id).is_none() {
            return Ok(self.add(self.survey.outside(id)));
        } else if let Some(param) = self.survey.hoisted(id) {
            return Ok(self.add(Node::Param(param)));
        } else if let Some(param) = self.settled_by_guard(id) {
            return Ok(self.add(param));
        } else if let Some(&node) = self.known.get(&(id, self.moment(place))) {
            return Ok(node);
        }
        spend(1)?;
        let node = self.find(id, place)?;
        self.known.insert((id, self.moment(place)), node);
        Ok(node)
    }

    fn find(&mut self, id: ValueId, place: Place) -> Result<NodeId> {
        let (graph, defined) = (self.survey.graph, self.place(id));
        let value = &self.survey.function.values[id];
        let shared = graph.common_depth(defined.site, place.site);
        let is_counter = matches!(value.kind, Kind::Phi(_)) && self.survey.is_counter(id);
        if is_counter || shared < graph.depth(defined.site) {
            let evolution = self.survey.evolution(id, place.site);
            let settled = |leaf: &ValueId| {
                graph
                    .place(*leaf)
                    .is_none_or(|own| graph.depth(own.site) <= shared && own.site < defined.site)
            };
            if evolution.kind != ExprKind::Value(id) && evolution.values().iter().all(settled) {
                let leaves =
                    evolution.values().into_iter().map(|leaf| Ok((leaf, self.value(leaf, place)?)));
                let leaves = leaves.collect::<Result<HashMap<_, _>>>()?;
                return Ok(self.survey.expr_node(self.model, &evolution, &leaves));
            }
        }
        if let Some(node) = self.at_home(id, place)? {
            return Ok(node);
        }
        let has_cell = self
            .flow
            .homes
            .get(&id)
            .is_some_and(|homes| homes.iter().any(|home| home.since == defined));
        let again = match value.kind {
            _ if shared < graph.depth(defined.site) || has_cell || is_counter => false,
            Kind::Phi(_) => true,
            Kind::Load { .. } if self.survey.picks.contains_key(&id) => {
                self.are_picks_intact(id, place)?
            }
            Kind::Load { .. } => self.cells[&(id, false)].is_err() || !self.is_written(id),
            // Two copies could settle poison in two ways.
            Kind::Pure { op: Op::Freeze, .. } => false,
            Kind::Pure { op, .. } => {
                let costly =
                    matches!(op, Op::FloatDivide | Op::Call { .. } | Op::Int(IntOp::Divide { .. }))
                        && !self.survey.is_invariant(id);
                !costly
                    || (value.users.len() == 1
                        && shared == graph.depth(place.site)
                        && !self.is_shared(id))
            }
            _ => false,
        };
        if again { self.definition(id, place) } else { Ok(self.capture(id)) }
    }

    fn are_picks_intact(&self, load: ValueId, place: Place) -> Result<bool> {
        let is_intact = |truth: bool| {
            let home =
                Home { cell: self.cells[&(load, truth)].clone()?.0, since: self.place(load) };
            self.flow.is_intact(self.survey, self.model, &home, self.moment(place))
        };
        Ok(is_intact(false)? && is_intact(true)?)
    }

    /// Whether the region writes the array that a data-dependent load reads.
    fn is_written(&self, load: ValueId) -> bool {
        let array = |cell: &Result<(Cell, bool)>| cell.as_ref().ok().map(|(cell, _)| cell.array);
        let writes = |side: &Side| !side.1 && self.survey.function.writes(side.0);
        self.cells
            .iter()
            .any(|(side, cell)| writes(side) && array(cell) == array(&self.cells[&(load, false)]))
    }

    /// Whether the value flows into more than one computation or into an inner loop.
    fn is_shared(&self, id: ValueId) -> bool {
        let (function, graph) = (self.survey.function, self.survey.graph);
        match function.values[id].users[..] {
            [user]
                if matches!(function.values[user].kind, Kind::Pure { .. })
                    && graph.place(user).is_some() =>
            {
                self.place(user).site == self.place(id).site && self.is_shared(user)
            }
            [_] => false,
            ref users => {
                users
                    .iter()
                    .filter(|&&user| matches!(function.values[user].kind, Kind::Pure { .. }))
                    .count()
                    > 1
            }
        }
    }

    /// The value from its own instruction, with the operands as they can be had at `place`.
    fn definition(&mut self, id: ValueId, place: Place) -> Result<NodeId> {
        let value = &self.survey.function.values[id];
        let mut operands = || {
            value
                .operands
                .iter()
                .map(|&operand| self.value(operand, place))
                .collect::<Result<Vec<_>>>()
        };
        let node = match value.kind {
            Kind::SetsErrno { square_root: true } => match (operands()?, self.errno.is_some()) {
                (operands, true) => Node::Copy(id, operands),
                (operands, false) => Node::Root(id, operands[0]),
            },
            Kind::Load { .. } => {
                let cell = self.cell((id, false), place)?;
                let read = self.model.nodes.read(cell);
                let Some(&test) = self.survey.picks.get(&id) else { return Ok(read) };
                let (test, picked) = (self.value(test, place)?, self.cell((id, true), place)?);
                let picked = self.model.nodes.read(picked);
                return Ok(self.model.nodes.gate(test, picked, read));
            }
            Kind::Phi(_) => return self.phi(id, place),
            _ => Node::Copy(id, operands()?),
        };
        Ok(self.add(node))
    }

    fn phi(&mut self, id: ValueId, place: Place) -> Result<NodeId> {
        let own = self.place(id).site;
        if self.survey.is_counter(id) {
            let evolution = self.survey.evolution(id, own);
            let leaves =
                evolution.values().into_iter().map(|leaf| Ok((leaf, self.value(leaf, place)?)));
            let leaves = leaves.collect::<Result<HashMap<_, _>>>()?;
            return Ok(self.survey.expr_node(self.model, &evolution, &leaves));
        } else if let Some(node) = self.at_home(id, place)? {
            return Ok(node);
        }
        let mut arms = self.survey.graph.incoming(id);
        let is_fallback = |value: ValueId| {
            matches!(self.survey.function.values[value].kind, Kind::Pure { op: Op::Fallback, .. })
        };
        // A fallback gets the outermost gate, so that the usual way has one test.
        let usual = arms.iter().rposition(|&(_, operand)| !is_fallback(operand)).unwrap_or(0);
        let last = (usual < arms.len()).then(|| arms.remove(usual));
        let (_, last) = last.ok_or_else(|| Refusal::internal("a PHI without operands"))?;
        arms.sort_by_key(|&(_, operand)| is_fallback(operand));
        let mut chosen = self.value(last, place)?;
        for (from, operand) in arms {
            let (taken, arm) = (
                self.predicate(&self.survey.taken(from, own)?, place)?,
                self.value(operand, place)?,
            );
            chosen = self.model.nodes.gate(taken, arm, chosen);
        }
        Ok(chosen)
    }

    fn predicate(&mut self, predicate: &Predicate, place: Place) -> Result<NodeId> {
        spend(1)?;
        let [no, yes] = [false, true].map(|truth| self.model.nodes.truth(truth));
        let (test, then, otherwise) = match predicate {
            Predicate::Affine(condition) => {
                return Ok(self.model.nodes.test(condition.clone()));
            }
            Predicate::Both(a, b) => (self.predicate(a, place)?, self.predicate(b, place)?, no),
            Predicate::Either(a, b) => (self.predicate(a, place)?, yes, self.predicate(b, place)?),
            Predicate::Among { value, cases, among } => {
                let (ty, value) =
                    (self.survey.function.values[*value].ty, self.value(*value, place)?);
                let (hit, miss) = if *among { (yes, no) } else { (no, yes) };
                if ty == Type::BOOL && cases == &[0] {
                    (value, miss, hit)
                } else {
                    let mut outcome = miss;
                    for &case in cases {
                        let case = self.add(Node::Constant(case, ty));
                        let equal =
                            self.add(Node::Int(IntOp::Equal, Type::BOOL, vec![value, case]));
                        outcome = self.model.nodes.gate(equal, hit, outcome);
                    }
                    return Ok(outcome);
                }
            }
        };
        Ok(self.model.nodes.gate(test, then, otherwise))
    }
}
