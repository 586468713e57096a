//! Steps as text, for tests and bug reports.

use super::code::{Address, Base, Code, Rvalue, Step, Temp};
use std::fmt::{Display, Formatter, Result};

impl Display for Temp {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "t{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.base {
            Base::Pointer(pointer) => write!(out, "{pointer}"),
            Base::Row { table, path } => {
                write!(out, "{table}")?;
                path.iter().try_for_each(|entry| write!(out, "[{entry}]"))
            }
            Base::Computed(temp) => write!(out, "{temp}"),
            Base::Heap => write!(out, "heap"),
            Base::Stack { index, .. } => write!(out, "stack{index}"),
        }?;
        write!(out, "[{}]", self.offset)
    }
}

impl Display for Rvalue {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let list =
            |temps: &[Temp]| temps.iter().map(Temp::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Rvalue::Index(value, _) | Rvalue::Wide(value, _) => write!(out, "{value}"),
            Rvalue::Test(condition) => write!(out, "{condition}"),
            Rvalue::Load(address, shape) | Rvalue::Panel(address, shape) => {
                write!(out, "{address} x {}", shape.lanes)
            }
            Rvalue::RowAddress(table, offset) => write!(out, "p{table}[{offset}]"),
            Rvalue::Between(first, last, _) => write!(out, "lanes {first} to {last}"),
            Rvalue::Copy { of, operands, .. } => write!(out, "v{}({})", of.index(), list(operands)),
            Rvalue::Get(register) => write!(out, "r{}", register.index),
            other => write!(out, "{other:?}"),
        }
    }
}

fn block(steps: &[Step], depth: usize, out: &mut Formatter) -> Result {
    for step in steps.iter().filter(|step| !matches!(step, Step::Locate(_))) {
        let (line, inner) = match step {
            Step::Define(temp, rvalue) => (format!("{temp} = {rvalue}"), None),
            Step::Set(register, temp) => (format!("r{} = {temp}", register.index), None),
            Step::Store { address, value, mask: None } => (format!("{address} = {value}"), None),
            Step::Store { address, value, mask: Some(mask) } => {
                (format!("{address} = {value} where {mask}"), None)
            }
            Step::Prefetch(address) => (format!("prefetch {address}"), None),
            Step::NoSpeculation => ("no speculation".into(), None),
            Step::Assign(var, value) => (format!("c{var} = {value}"), None),
            Step::Take(var, temp) => (format!("c{var} = {temp}"), None),
            Step::For { var, first, last, step, kind, body } => {
                (format!("for c{var} = {first} to {last} by {step}, {kind:?}"), Some(body))
            }
            Step::If { test, then, .. } => (format!("if {test}"), Some(then)),
            Step::Repeat { body, again, .. } => (format!("repeat while {again}"), Some(body)),
            Step::Demand(test, _) => (format!("require {test}"), None),
            Step::Bind(index, temp) => (format!("p{index} = {temp}"), None),
            Step::Require { condition, .. } => (format!("require {condition}"), None),
            Step::Separate(spans, _) => (format!("require {} spans apart", spans.len()), None),
            Step::Allocate(bytes) => (format!("heap = {bytes} bytes"), None),
            Step::Locate(_) => unreachable!("left out"),
        };
        writeln!(out, "{:1$}{line}", "", 2 * depth)?;
        inner.into_iter().try_for_each(|steps| block(steps, depth + 1, out))?;
        if let Step::If { otherwise, .. } = step
            && !otherwise.is_empty()
        {
            writeln!(out, "{:1$}else", "", 2 * depth)?;
            block(otherwise, depth + 1, out)?;
        }
    }
    Ok(())
}

impl Display for Code {
    fn fmt(&self, out: &mut Formatter) -> Result {
        writeln!(out, "guard")?;
        block(&Vec::from_iter(self.common().cloned()), 1, out)?;
        for version in &self.versions {
            writeln!(out, "version for {}", version.purpose)?;
            block(&version.guard, 1, out)?;
            block(&version.body, 1, out)?;
        }
        Ok(())
    }
}
