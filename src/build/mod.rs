//! From a lifted region to its model, in phases that hand each other values.
//!
//! The walk finds domains and addresses, and leaves a survey. From that come the arrays with a cell
//! for each access, then the statements, and last the requirements that keep the arrays apart.

mod addresses;
mod arrays;
mod conditions;
mod control;
mod dataflow;
mod delinearize;
mod domains;
mod hoist;
mod integers;
mod nodes;
mod obligations;
mod phis;
mod picks;
mod rows;
mod separation;
mod statements;
mod steps;
mod survey;
mod walker;
mod words;

pub use steps::Guesses;

use crate::ir::{Function, Graph, Host, Kind, LoopStatus, Op, Region, ValueId};
use crate::isl::Set;
use crate::limits;
use crate::model::{Model, Node, Operation};
use crate::refusal::{Result, at_most};
use crate::target::Target;
use std::collections::BTreeMap;
use survey::Survey;
use walker::Walker;

/// The model under `guesses`, and the guesses that might make it simpler.
pub fn build(
    function: &Function,
    host: &dyn Host,
    target: &Target,
    region: &Region,
    guesses: &Guesses,
) -> Result<(Model, Guesses)> {
    let graph = Graph::new(function, host, region)?;
    at_most(
        limits::INSTRUCTIONS,
        graph.ids().map(|site| graph.values(site).len()).sum(),
        "instructions",
    )?;
    let mut walker = Walker::new(Survey::new(host, &graph), empty(&graph, host), target, guesses);
    walker.walk_region()?;
    walker.discharge_obligations()?;
    let Walker { survey, mut model, scales, .. } = walker;
    let cells = arrays::form(&survey, &mut model)?;
    statements::form(&survey, &mut model, &cells)?;
    separation::separate(&survey, &mut model, &cells, target)?;
    let mut loops =
        graph.ids().filter_map(|site| graph.headed_by(site)).map(|own| &function.loops[own]);
    // LLVM has a version of its own for one unknown stride, but not for several.
    model.defeats_vectorizer = guesses.len() > 1
        || !survey.picks.is_empty()
        || survey.pinned.iter().any(|pinned| !pinned.stable)
        || loops.any(|own| own.status == LoopStatus::Recovered && own.children.is_empty());
    model.values = operations(function, &model);
    let further = steps::guess(&model, &scales)?;
    Ok((model, further))
}

fn empty(graph: &Graph, host: &dyn Host) -> Model {
    let loops = graph.ids().filter_map(|site| graph.headed_by(site));
    let (values, params, nodes, arrays, statements, requirements, spans, results, marked_locals) =
        Default::default();
    Model {
        function: graph.function.name.clone(),
        values,
        params,
        nodes,
        arrays,
        statements,
        context: Set::everything(0).params(),
        requirements,
        spans,
        row_lengths: Vec::new(),
        results,
        defeats_vectorizer: false,
        has_loose_results: graph
            .ids()
            .flat_map(|site| graph.values(site))
            .any(|&value| host.is_loose(value)),
        marked_locals,
        counter_names: loops.filter_map(|own| Some((own, host.counter_name(own)?))).collect(),
        next_class: graph.sites.len(),
    }
}

/// All that later stages ask about the host's values.
fn operations(function: &Function, model: &Model) -> BTreeMap<ValueId, Operation> {
    let named = model.nodes.all().filter_map(|node| match *node {
        Node::Outside(value)
        | Node::Copy(value, _)
        | Node::Root(value, _)
        | Node::Fetch(value, _) => Some(value),
        _ => None,
    });
    let operation = |id: ValueId| {
        let (op, widens, speculatable) = match function.values[id].kind {
            Kind::Pure { op, widens, speculatable } => (op, widens, speculatable),
            Kind::SetsErrno { .. } => (Op::Call { on_any_thread: false }, false, false),
            _ => (Op::Other, false, false),
        };
        (id, Operation { ty: function.values[id].ty, op, widens, speculatable })
    };
    named.chain(model.results.iter().map(|(value, _)| *value)).map(operation).collect()
}
