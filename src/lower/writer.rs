//! Collects steps, and numbers equal values alike within straight-line code.

use super::borders::Border;
use super::code::{Register, Rvalue, Shape, Step, Temp};
use super::layout::Layout;
use crate::int::{Atom, Cond, Poly};
use crate::limits;
use crate::model::{ArrayId, Model, NodeId};
use crate::plan::Loop;
use crate::refusal::{Result, at_most};

use crate::target::Target;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// A scalar, or a vector with one lane per instance.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub temp: Temp,
    pub wide: bool,
}

/// A cell, or a vector of cells, by the subscripts of its first and its second lane.
#[derive(Clone, PartialEq)]
pub struct Location {
    pub array: ArrayId,
    pub first: Vec<Poly>,
    pub second: Vec<Poly>,
    pub shape: Shape,
}

pub struct Writer<'a> {
    pub model: &'a Model,
    pub target: &'a Target,
    pub layout: &'a Layout,

    pub threads_worthwhile: Cond,
    pub borders: BTreeMap<usize, Border>,
    pub vector_bits: u32,
    pub jams: bool,
    /// The loops around the current step, with their variables.
    pub loops: Vec<(Rc<Loop>, u32)>,
    /// What memory is known to hold.
    pub known: Vec<(Location, Temp)>,
    /// Cells that live in registers for now.
    pub held: Vec<(Location, Register)>,
    pub locals: HashMap<(ArrayId, u32), Register>,
    /// The test on data that the current step lies behind.
    pub passed: Option<NodeId>,
    steps: Vec<Step>,
    numbered: HashMap<Rvalue, Temp>,
    /// A bound on the magnitude of each variable.
    magnitudes: Vec<i128>,
    count: u32,
    size: usize,
}

impl<'a> Writer<'a> {
    /// The variable that holds the number of the thread.
    pub const THREAD: u32 = 0;

    pub fn new(
        model: &'a Model,
        target: &'a Target,
        layout: &'a Layout,

        threads_worthwhile: Cond,
    ) -> Self {
        Self {
            model,
            target,
            layout,

            threads_worthwhile,
            borders: BTreeMap::new(),
            vector_bits: 0,
            jams: false,
            loops: Vec::new(),
            known: Vec::new(),
            held: Vec::new(),
            locals: HashMap::new(),
            passed: None,
            steps: Vec::new(),
            numbered: HashMap::new(),
            magnitudes: vec![1 << 31],
            count: 0,
            size: 0,
        }
    }

    pub fn new_var(&mut self) -> u32 {
        self.magnitudes.push(0);
        self.magnitudes.len() as u32 - 1
    }

    /// Notes that the variable stays between the least and the greatest of `values`.
    pub fn confine<'p>(&mut self, var: u32, values: impl IntoIterator<Item = &'p Poly>) {
        let reach = values.into_iter().map(|value| value.reach(&|atom| self.magnitude(atom))).max();
        self.magnitudes[var as usize] = self.magnitudes[var as usize].max(reach.unwrap_or(0));
    }

    pub fn magnitude(&self, atom: &Atom) -> i128 {
        match atom {
            Atom::Param(index) => self.model.magnitude(*index),
            Atom::Var(var) => self.magnitudes[*var as usize],
            _ => i128::MAX,
        }
    }

    pub fn register(&mut self, shape: Shape) -> Register {
        self.count += 1;
        Register { index: self.count, shape }
    }

    /// Refuses as soon as there is too much code, not once all of it is written.
    pub fn check_size(&self) -> Result<()> {
        at_most(limits::CODE, self.size, "operations once it is rewritten")
    }

    /// The host's time on the new code counts against the budget too.
    pub fn pay_for_emission(&self) -> Result<()> {
        const OPERATIONS_PER_STEP: usize = 60;
        crate::isl::spend(self.size * OPERATIONS_PER_STEP)
    }

    pub fn push(&mut self, step: Step) {
        self.size += 1;
        if matches!(step, Step::Assign(..) | Step::Take(..) | Step::For { .. }) {
            self.forget();
        }
        self.steps.push(step);
    }

    /// Drops what is known about variables and memory.
    pub fn forget(&mut self) {
        self.numbered.clear();
        self.known.clear();
    }

    pub fn define(&mut self, rvalue: Rvalue) -> Temp {
        if let Some(&temp) = self.numbered.get(&rvalue) {
            return temp;
        }
        self.count += 1;
        if !matches!(rvalue, Rvalue::Load(..) | Rvalue::Get(_)) {
            self.numbered.insert(rvalue.clone(), Temp(self.count));
        }
        self.push(Step::Define(Temp(self.count), rvalue));
        Temp(self.count)
    }

    /// The steps that `write` adds, as a block that runs at most once from here.
    pub fn branch(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Step>> {
        let (outer, numbered, known) =
            (std::mem::take(&mut self.steps), self.numbered.clone(), self.known.clone());
        write(self)?;
        self.numbered.retain(|rvalue, temp| numbered.get(rvalue) == Some(temp));
        self.known.retain(|entry| known.contains(entry));
        Ok(std::mem::replace(&mut self.steps, outer))
    }

    /// The steps that `write` adds, as a block that may run many times.
    pub fn body(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Step>> {
        self.forget();
        self.branch(write)
    }

    pub fn choose(
        &mut self,
        condition: Cond,
        then: impl FnOnce(&mut Self) -> Result<()>,
        otherwise: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        match condition.as_bool() {
            Some(true) => then(self),
            Some(false) => otherwise(self),
            None => {
                let test = self.define(Rvalue::Test(condition));
                let step =
                    Step::If { test, then: self.branch(then)?, otherwise: self.branch(otherwise)? };
                self.push(step);
                Ok(())
            }
        }
    }

    pub fn when(
        &mut self,
        condition: Cond,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.choose(condition, then, |_| Ok(()))
    }
}
