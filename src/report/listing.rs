//! The new loops in C-like form.
//!
//! The listing scans the plan, so it has the new code's order of instances; register tiles and
//! threads are comments on their loops.

use super::summary::stored_order;
use crate::int::{Ast, Atom, Cond, Instances, Poly, function};
use crate::ir::{Host, IntOp, Type};
use crate::model::{Axis, Cell, Effect, Model, Node, NodeId, Storage};
use crate::plan::{Carry, Kernel, Loop, Role, Tree};
use crate::refusal::Result;
use std::rc::Rc;

/// Nodes are shared, so an expression written out can be far larger than its graph.
const MOST_OPERANDS: usize = 120;

struct Listing<'a> {
    model: &'a Model,
    host: &'a dyn Host,
    /// Per statement, the loop behind each dimension of time; `None` for a sequence.
    levels: Vec<Vec<Option<Rc<Loop>>>>,
    /// The variables of the loops around the current line.
    names: Vec<(u32, String)>,
    lines: Vec<String>,
    depth: usize,
}

fn levels(tree: &Tree, around: &[Option<Rc<Loop>>], found: &mut [Vec<Option<Rc<Loop>>>]) {
    match tree {
        Tree::Leaf(statement) => found[*statement] = around.to_vec(),
        Tree::Sequence(children) => {
            children.iter().for_each(|child| levels(child, &[around, &[None]].concat(), found))
        }
        Tree::Loop(level) => levels(&level.body, &[around, &[Some(level.clone())]].concat(), found),
    }
}

fn statements_in(nodes: &[Ast]) -> Vec<usize> {
    let inside = |node: &Ast| match node {
        Ast::For { body, .. } => statements_in(body),
        Ast::If { then, otherwise, .. } => [statements_in(then), statements_in(otherwise)].concat(),
        Ast::Instance { index, .. } => vec![*index],
    };
    nodes.iter().flat_map(inside).collect()
}

/// `text` without the parentheses that `Listing::node` puts around an operation.
fn bare(text: &str) -> &str {
    text.strip_prefix('(')
        .and_then(|inner| inner.strip_suffix(')'))
        .filter(|inner| {
            let mut open = 0;
            inner.chars().all(|c| {
                open += i32::from(c == '(') - i32::from(c == ')');
                open >= 0
            })
        })
        .unwrap_or(text)
}

fn applied(operator: &str, operands: &[String]) -> String {
    match (operator, operands) {
        ("", [only]) => only.clone(),
        ("?", [test, then, otherwise]) => format!("({test} ? {then} : {otherwise})"),
        _ if operator.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
            format!(
                "{operator}({})",
                operands.iter().map(|each| bare(each)).collect::<Vec<_>>().join(", ")
            )
        }
        (_, [only]) => format!("{operator}{only}"),
        _ => format!("({})", operands.join(&format!(" {operator} "))),
    }
}

fn operator(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "+",
        IntOp::Mul => "*",
        IntOp::Divide { .. } => "/",
        IntOp::Remainder { .. } => "%",
        IntOp::Min { .. } => "min",
        IntOp::Max { .. } => "max",
        IntOp::Equal => "==",
        IntOp::Extend { .. } | IntOp::Truncate | IntOp::PointerToInt => "",
    }
}

impl Listing<'_> {
    fn name(&self, atom: &Atom) -> String {
        let own = self.names.iter().find(|(var, _)| Atom::Var(*var) == *atom);
        own.map_or_else(|| self.model.name(atom), |(_, name)| name.clone())
    }

    fn poly(&self, value: &Poly) -> String {
        value.text(&|atom| self.name(atom))
    }

    fn cond(&self, condition: &Cond, point: &[Poly]) -> String {
        condition.map(&|poly| poly.at(point)).text(&|atom| self.name(atom))
    }

    /// `value` as an operand.
    fn term(&self, value: &Poly) -> String {
        let text = self.poly(value);
        if value.terms().count() > 1 { format!("({text})") } else { text }
    }

    fn cell(&self, cell: &Cell, point: &[Poly], fuel: &mut usize) -> String {
        let array = &self.model.arrays[cell.array];
        if let Some(pointer) = cell.pointer {
            return format!("*{}", self.node(pointer, point, fuel));
        }
        let subscript = |dim: usize| {
            let value = cell.subscripts[dim].at(point);
            match &array.storage {
                Storage::Buffer(buffer) => match buffer.axes[dim] {
                    Axis::Folded { size: 1, .. } => String::new(),
                    Axis::Folded { size, .. } => format!("[{} % {size}]", self.term(&value)),
                    Axis::Whole(_) => format!("[{}]", self.poly(&value)),
                },
                _ => format!("[{}]", self.poly(&value)),
            }
        };
        array.name.clone()
            + &stored_order(array, cell.subscripts.len()).map(subscript).collect::<String>()
    }

    fn node(&self, id: NodeId, point: &[Poly], fuel: &mut usize) -> String {
        let Some(left) = fuel.checked_sub(1) else { return "…".into() };
        *fuel = left;
        let operator = match &self.model.nodes[id] {
            Node::Constant(constant, Type::BOOL) => return (*constant != 0).to_string(),
            Node::Constant(constant, _) => return constant.to_string(),
            Node::Outside(value) | Node::Fetch(value, _) => {
                return self.host.name(*value).unwrap_or_else(|| format!("v{}", value.index()));
            }
            Node::Param(index) => return self.name(&Atom::Param(*index)),
            Node::Index(value, _) => return self.term(&value.at(point)),
            Node::Iteration(of) => {
                return self.host.counter_name(*of).unwrap_or("iteration".into());
            }
            Node::Test(test) => return format!("({})", self.cond(test, point)),
            Node::Read(cell) => return self.cell(&self.model.nodes[*cell], point, fuel),
            Node::ErrnoAddress => return "&errno".into(),
            Node::ThreadCount => return "threads".into(),
            Node::Int(op, ..) => operator(*op).into(),
            Node::Copy(value, _) | Node::Root(value, _) => self.host.operator(*value),
            Node::Reinterpret(..) => "bit_cast".into(),
            Node::Gate(..) => "?".into(),
        };
        let operands = self.model.nodes.operands(id).into_iter();
        applied(&operator, &operands.map(|each| self.node(each, point, fuel)).collect::<Vec<_>>())
    }

    fn effect(&self, effect: &Effect, point: &[Poly]) -> String {
        let fuel = &mut { MOST_OPERANDS };
        let only = Some(self.cond(&effect.only, point)).filter(|text| text != "true");
        let tests = only.into_iter().chain(effect.when.map(|when| self.node(when, point, fuel)));
        let tests: String = tests.map(|test| format!("if ({}) ", bare(&test))).collect();
        let target = self.cell(&self.model.nodes[effect.cell], point, fuel);
        format!("{tests}{target} = {};", bare(&self.node(effect.value, point, fuel)))
    }

    fn line(&mut self, text: String) {
        self.lines.push("  ".repeat(self.depth) + &text);
    }

    /// `head` and the block under it, in braces unless that is one statement.
    fn block(&mut self, head: String, comment: &str, body: &[Ast]) {
        let is_single = match body {
            [Ast::Instance { index, .. }] => self.model.statements[*index].effects.len() == 1,
            [Ast::If { otherwise, .. }] => otherwise.is_empty(),
            _ => body.len() == 1,
        };
        let (brace, slashes) =
            (if is_single { "" } else { " {" }, if comment.is_empty() { "" } else { "  // " });
        self.line(format!("{head}{brace}{slashes}{comment}"));
        self.depth += 1;
        self.nodes(body);
        self.depth -= 1;
        if !is_single {
            self.line("}".into());
        }
    }

    /// A name for the variable of a loop over `body`, and what is special about the loop.
    fn caption(&self, var: u32, body: &[Ast]) -> (String, String) {
        let deepest =
            statements_in(body).into_iter().max_by_key(|&own| self.model.source_depth(own));
        let found =
            deepest.and_then(|own| Some((own, self.levels[own].get(var as usize)?.as_ref()?)));
        let Some((statement, level)) = found else { return ("c".into(), String::new()) };
        let counter = |atom: &Atom| match atom {
            Atom::Iter(dim) => self.model.counter_name(statement, *dim),
            _ => self.model.name(atom),
        };
        let row = &level.plane[&statement];
        let mut moving = (0..self.model.statements[statement].depth())
            .map(Atom::Iter)
            .filter(|each| row.has(each));
        let mut name = moving.next_back().map_or("c".into(), |atom| counter(&atom));
        let mut notes =
            Vec::from_iter(moving.next().map(|_| format!("counts {}", row.text(&counter))));
        if level.tile > 1 {
            name += "_tile";
            notes.push(format!("tiles of {}", level.tile));
        }
        let kernel = self.levels[statement].iter().flatten().find_map(|own| match &own.role {
            Role::Run(kernel) => Some(&**kernel),
            _ => None,
        });
        notes.extend(match (&level.role, kernel) {
            (Role::Threads, _) => Some("on threads".into()),
            (Role::Inner(carry), _) if *carry != Carry::Chain => {
                Some("left to LLVM's vectorizer".into())
            }
            (Role::Run(kernel), _) if !kernel.packs.is_empty() => {
                Some("reads packed panels".into())
            }
            (Role::Jam, Some(Kernel { height, .. })) => Some(format!("jammed by {height}")),
            (Role::Lanes, Some(Kernel { width, .. })) => Some(format!("vectorized by {width}")),
            _ => None,
        });
        (name, notes.join(", "))
    }

    fn nodes(&mut self, nodes: &[Ast]) {
        for node in nodes {
            match node {
                Ast::For { var, first, last, step, body } => {
                    let (mut name, comment) = self.caption(*var, body);
                    while self.names.iter().any(|(_, taken)| *taken == name) {
                        name += "2";
                    }
                    let advance = if *step == 1 { "++".into() } else { format!(" += {step}") };
                    let end = match last {
                        _ if last.as_atom().is_some() => format!("<= {}", self.poly(last)),
                        _ => format!("< {}", self.poly(&(last.clone() + 1))),
                    };
                    let head = format!(
                        "for ({name} = {}; {name} {end}; {name}{advance})",
                        self.poly(first)
                    );
                    self.names.push((*var, name));
                    self.block(head, &comment, body);
                    self.names.pop();
                }
                Ast::If { condition, then, otherwise } => {
                    self.block(format!("if ({})", self.cond(condition, &[])), "", then);
                    if !otherwise.is_empty() {
                        self.block("else".into(), "", otherwise);
                    }
                }
                Ast::Instance { index, coordinates } => {
                    for effect in &self.model.statements[*index].effects {
                        self.line(self.effect(effect, coordinates));
                    }
                }
            }
        }
    }
}

pub fn loops(model: &Model, tree: &Tree, host: &dyn Host) -> Result<Vec<String>> {
    let times = tree.times(model);
    let schedules = model.statements.iter().zip(&times);
    let schedules: Vec<_> = schedules
        .map(|(own, time)| function(own.depth(), time).intersect_domain(&own.domain))
        .collect();
    let vars = Vec::from_iter(0..times[0].len() as u32);
    let ast = crate::int::generate(&Instances {
        schedules: &schedules,
        vars: &vars,
        context: &model.context,
        atomic: true,
    })?;
    let mut listing = Listing {
        model,
        host,
        levels: vec![Vec::new(); times.len()],
        names: Vec::new(),
        lines: Vec::new(),
        depth: 0,
    };
    levels(tree, &[], &mut listing.levels);
    listing.nodes(&ast);
    Ok(listing.lines)
}
