//! One statement instance, or one vector of instances, as steps.

use super::code::{Address, Base, Register, Rvalue, Shape, Step, Temp};
use super::writer::{Location, Value, Writer};
use crate::int::Poly;
use crate::ir::{IntOp, Op, Type};
use crate::model::{Cell, Effect, Node, NodeId, Storage, reduction};
use crate::refusal::{Refusal, Result};
use std::collections::HashMap;

/// The instances that are being written.
#[derive(Clone, Default)]
pub struct Instance {
    pub statement: usize,
    /// The iterators in each lane.
    pub points: Vec<Vec<Poly>>,
    /// The nodes whose values are at hand.
    pub values: HashMap<NodeId, Value>,
    /// The nodes whose values are in a panel.
    pub packed: HashMap<NodeId, (Address, Shape)>,
    /// The nodes that are NaN outside a mask.
    pub silenced: HashMap<NodeId, Temp>,
}

impl Instance {
    pub fn scalar(statement: usize, point: Vec<Poly>) -> Self {
        Self { statement, points: vec![point], ..Self::default() }
    }

    fn lanes(&self) -> u32 {
        self.points.len() as u32
    }

    pub fn location(&self, cell: &Cell) -> Location {
        let at = |point: &Vec<Poly>| {
            cell.subscripts.iter().map(|subscript| subscript.at(point)).collect::<Vec<_>>()
        };
        let first = at(&self.points[0]);
        let lanes =
            if self.points[1..].iter().all(|point| at(point) == first) { 1 } else { self.lanes() };
        Location {
            array: cell.array,
            second: at(&self.points[usize::from(lanes > 1)]),
            first,
            shape: Shape { ty: cell.ty, lanes },
        }
    }
}

/// How the cells of a vector lie in memory.
enum Lanes {
    Forward(Address),
    Backward(Address),
    Scattered(Vec<Address>),
}

impl Writer<'_> {
    pub fn instance(&mut self, instance: &Instance) -> Result<()> {
        let nodes = &self.model.nodes;
        // The writer numbers other values alike by itself.
        let mut gates = HashMap::new();
        for effect in &self.model.statements[instance.statement].effects {
            self.push(Step::Locate(effect.origin));
            let only = effect.only.map(&|poly| poly.at(&instance.points[0]));
            let (mut own, is_certain) = (instance.clone(), only.as_bool() == Some(true));
            own.values.extend(&gates);
            self.when(only, |writer| writer.effect(effect, &mut own))?;
            let is_gate = |(node, _): &(NodeId, Value)| matches!(nodes[*node], Node::Gate(..));
            gates.extend(own.values.into_iter().filter(|own| is_certain && is_gate(own)));
            let is_stale = |node| matches!(nodes[node], Node::Read(cell) if nodes[cell].array == nodes[effect.cell].array);
            gates.retain(|&gate, _| !nodes.reachable([gate]).into_iter().any(is_stale));
        }
        Ok(())
    }

    fn effect(&mut self, effect: &Effect, instance: &mut Instance) -> Result<()> {
        let cell = &self.model.nodes[effect.cell];
        let assign = |writer: &mut Self, instance: &mut Instance, mask| {
            let value = writer.node(effect.value, instance)?;
            writer.write(cell, value, mask, instance)
        };
        match effect
            .when
            .filter(|&when| Some(when) != self.passed)
            .map(|when| self.node(when, instance))
            .transpose()?
        {
            None => assign(self, instance, None),
            Some(Value { temp, wide: true }) => assign(self, instance, Some(temp)),
            Some(Value { temp: test, .. }) => {
                let then = self.branch(|writer| assign(writer, &mut instance.clone(), None))?;
                let array = &self.model.arrays[cell.array];
                // The host would carry the value of an earlier iteration along, and not vectorize.
                let otherwise = self.branch(|writer| {
                    if !(matches!(array.storage, Storage::Local) && array.single_definition) {
                        return Ok(());
                    }
                    let zero = Value { temp: writer.define(Rvalue::Zero(cell.ty)), wide: false };
                    writer.write(cell, zero, None, instance)
                })?;
                self.push(Step::If { test, then, otherwise });
                Ok(())
            }
        }
    }

    pub fn widened(&mut self, value: Value, lanes: u32) -> Temp {
        if value.wide || lanes == 1 {
            value.temp
        } else {
            self.define(Rvalue::Splat(value.temp, lanes))
        }
    }

    /// An operation on the operands, of which all are vectors if one is.
    fn combine(
        &mut self,
        operands: &[NodeId],
        instance: &mut Instance,
        operation: impl FnOnce(Vec<Temp>) -> Rvalue,
    ) -> Result<Value> {
        let values = operands
            .iter()
            .map(|&operand| self.node(operand, instance))
            .collect::<Result<Vec<_>>>()?;
        let wide = values.iter().any(|value| value.wide);
        let temps = values
            .into_iter()
            .map(|value| self.widened(value, if wide { instance.lanes() } else { 1 }))
            .collect();
        Ok(Value { temp: self.define(operation(temps)), wide })
    }

    /// One value per lane.
    fn per_lane(&mut self, mut lanes: Vec<Rvalue>) -> Value {
        if lanes.iter().all(|lane| *lane == lanes[0]) {
            return Value { temp: self.define(lanes.remove(0)), wide: false };
        }
        let temps = lanes.into_iter().map(|lane| self.define(lane)).collect();
        Value { temp: self.define(Rvalue::Vector(temps)), wide: true }
    }

    fn index(&mut self, value: &Poly, ty: Type, instance: &Instance) -> Value {
        let values: Vec<_> = instance.points.iter().map(|point| value.at(point)).collect();
        let offsets = values
            .iter()
            .map(|own| Some(Rvalue::Constant((own.clone() - &values[0]).as_constant()?, ty)))
            .collect::<Option<Vec<_>>>();
        let Some(offsets) = offsets.filter(|_| values.iter().any(|own| *own != values[0])) else {
            return self.per_lane(values.into_iter().map(|own| Rvalue::Index(own, ty)).collect());
        };
        let (first, ramp) =
            (self.define(Rvalue::Index(values[0].clone(), ty)), self.per_lane(offsets).temp);
        let first = self.define(Rvalue::Splat(first, instance.lanes()));
        Value { temp: self.define(Rvalue::Int(IntOp::Add, ty, vec![first, ramp])), wide: true }
    }

    pub fn node(&mut self, id: NodeId, instance: &mut Instance) -> Result<Value> {
        if let Some(&value) = instance.values.get(&id) {
            return Ok(value);
        }
        self.check_size()?;
        let model = self.model;
        let mut uniform = |rvalue| Value { temp: self.define(rvalue), wide: false };
        let value = match model.nodes[id] {
            _ if instance.packed.contains_key(&id) => {
                let (address, shape) = instance.packed[&id].clone();
                Value { temp: self.define(Rvalue::Panel(address, shape)), wide: shape.lanes > 1 }
            }
            Node::Constant(constant, ty) => uniform(Rvalue::Constant(constant, ty)),
            Node::Outside(value) => uniform(Rvalue::Outside(value)),
            Node::Param(index) => uniform(Rvalue::Param(index)),
            Node::Iteration(of) => uniform(Rvalue::Iteration(of)),
            Node::ErrnoAddress => uniform(Rvalue::ErrnoAddress),
            Node::ThreadCount => uniform(Rvalue::ThreadCount),
            Node::Index(ref value, ty) => self.index(value, ty, instance),
            Node::Test(ref test) => self.per_lane(
                instance
                    .points
                    .iter()
                    .map(|point| Rvalue::Test(test.map(&|poly| poly.at(point))))
                    .collect(),
            ),
            Node::Int(op, ty, ref operands) => {
                self.combine(operands, instance, |temps| Rvalue::Int(op, ty, temps))?
            }
            Node::Copy(of, ref operands) => {
                // A reordered sum may overflow on the way where the original did not.
                let keeps_flags = !self.reorders(instance.statement, id);
                self.combine(operands, instance, |operands| Rvalue::Copy {
                    of,
                    operands,
                    keeps_flags,
                })?
            }
            Node::Root(of, operand) => {
                self.combine(&[operand], instance, |temps| Rvalue::Root(of, temps[0]))?
            }
            Node::Reinterpret(operand, ty) => {
                self.combine(&[operand], instance, |temps| Rvalue::Reinterpret(temps[0], ty))?
            }
            Node::Fetch(of, pointer) => {
                self.combine(&[pointer], instance, |temps| Rvalue::Fetch(of, temps[0]))?
            }
            Node::Gate(..) => self.gate(id, instance)?,
            Node::Read(cell) => self.read(&model.nodes[cell], instance)?,
        };
        let value = match instance.silenced.get(&id) {
            Some(&real) => {
                let silent = self.define(Rvalue::NotANumber(model.type_of(id)));
                let [value, silent] = [value, Value { temp: silent, wide: false }]
                    .map(|each| self.widened(each, instance.lanes()));
                // LLVM would do the arithmetic first, and select afterwards.
                let chosen = self.define(Rvalue::Select(real, value, silent));
                Value { temp: self.define(Rvalue::Fence(chosen)), wide: true }
            }
            None => value,
        };
        instance.values.insert(id, value);
        Ok(value)
    }

    fn reorders(&self, statement: usize, node: NodeId) -> bool {
        matches!(self.model.type_of(node), Type::Int(_))
            && statement < self.model.statements.len()
            && reduction(self.model, statement).is_some()
    }

    fn gate(&mut self, id: NodeId, instance: &mut Instance) -> Result<Value> {
        let nodes = &self.model.nodes;
        let operands = nodes.operands(id);
        if instance.lanes() > 1 && self.model.op(operands[1]) == Some(Op::Fallback) {
            return self.with_fallback(&operands, instance);
        }
        // What both arms need comes first, or a chain of gates would double the code at each link.
        for shared in nodes.certain(id).into_iter().rev().skip(1) {
            self.node(shared, instance)?;
        }
        let test = self.node(operands[0], instance)?.temp;
        let at_hand = |node: &NodeId| {
            instance.values.contains_key(node)
                || matches!(
                    self.model.nodes[*node],
                    Node::Constant(..) | Node::Outside(_) | Node::Param(_)
                )
        };
        // The schedule widens only statements whose gates are safe to evaluate on both sides.
        if instance.lanes() > 1 || operands[1..].iter().all(at_hand) {
            return self.combine(&operands, instance, |temps| {
                Rvalue::Select(temps[0], temps[1], temps[2])
            });
        }
        let result = self.register(Shape { ty: self.model.type_of(operands[1]), lanes: 1 });
        // LLVM would make one load of two, from an address that it then has to gather.
        let picks = operands[1..].iter().all(|&arm| matches!(nodes[arm], Node::Read(_)))
            && !matches!(nodes[operands[0]], Node::Test(_));
        let mut arm = |node: NodeId| {
            self.branch(|writer| {
                let value = writer.node(node, &mut instance.clone())?.temp;
                let value = if picks { writer.define(Rvalue::Freeze(value)) } else { value };
                writer.push(Step::Set(result, value));
                Ok(())
            })
        };
        let step = Step::If { test, then: arm(operands[1])?, otherwise: arm(operands[2])? };
        self.push(step);
        Ok(Value { temp: self.define(Rvalue::Get(result)), wide: false })
    }

    /// A gate in vectors that computes its first arm only if a lane takes it.
    fn with_fallback(&mut self, operands: &[NodeId], instance: &mut Instance) -> Result<Value> {
        let (lanes, ty) = (instance.lanes(), self.model.type_of(operands[2]));
        let (test, usual) = (self.node(operands[0], instance)?, self.node(operands[2], instance)?);
        let (test, usual) = (self.widened(test, lanes), self.widened(usual, lanes));
        let (result, is_needed) =
            (self.register(Shape { ty, lanes }), self.define(Rvalue::AnyLane(test)));
        self.push(Step::Set(result, usual));
        let then = self.branch(|writer| {
            let fallback = writer.node(operands[1], &mut instance.clone())?;
            let fallback = writer.widened(fallback, lanes);
            let chosen = writer.define(Rvalue::Select(test, fallback, usual));
            writer.push(Step::Set(result, chosen));
            Ok(())
        })?;
        self.push(Step::If { test: is_needed, then, otherwise: Vec::new() });
        Ok(Value { temp: self.define(Rvalue::Get(result)), wide: true })
    }

    /// The register that stands for the cell, if one does.
    fn register_for(&mut self, cell: &Cell, instance: &Instance) -> Option<Register> {
        if !matches!(self.model.arrays[cell.array].storage, Storage::Local) {
            let location = instance.location(cell);
            return self
                .held
                .iter()
                .find(|(held, _)| *held == location)
                .map(|(_, register)| *register);
        }
        let fresh = self.register(Shape { ty: cell.ty, lanes: instance.lanes() });
        Some(*self.locals.entry((cell.array, instance.lanes())).or_insert(fresh))
    }

    fn lanes(&mut self, cell: &Cell, lanes: u32, instance: &mut Instance) -> Result<Lanes> {
        if let Some(pointer) = cell.pointer {
            let base = Base::Computed(self.node(pointer, instance)?.temp);
            return Ok(Lanes::Forward(Address {
                base,
                offset: Poly::default(),
                bytes: cell.ty.bytes(),
                align: cell.align,
                class: cell.array.index() as u32,
                independent: true,
            }));
        }
        let mut all: Vec<_> = instance.points[..lanes as usize]
            .iter()
            .map(|point| self.address(instance.statement, cell, point))
            .collect();
        let steps_by = |bytes: i128| {
            all.windows(2).all(|pair| {
                pair[0].base == pair[1].base && pair[0].offset.clone() + bytes == pair[1].offset
            })
        };
        self.vector_bits = self.vector_bits.max(lanes * 8 * cell.ty.bytes() as u32);
        Ok(match (steps_by(cell.ty.bytes()), steps_by(-cell.ty.bytes())) {
            (true, _) => Lanes::Forward(all.swap_remove(0)),
            (_, true) => Lanes::Backward(all.pop().expect("several lanes")),
            _ => Lanes::Scattered(all),
        })
    }

    pub fn read(&mut self, cell: &Cell, instance: &mut Instance) -> Result<Value> {
        if let Some(register) = self.register_for(cell, instance) {
            return Ok(Value {
                temp: self.define(Rvalue::Get(register)),
                wide: register.shape.lanes > 1,
            });
        }
        let location = instance.location(cell);
        let (shape, wide) = (location.shape, location.shape.lanes > 1);
        if let Some(&(_, temp)) = self.known.iter().find(|(known, _)| *known == location) {
            return Ok(Value { temp, wide });
        }
        let temp = match self.lanes(cell, shape.lanes, instance)? {
            Lanes::Forward(address) => self.define(Rvalue::Load(address, shape)),
            Lanes::Backward(address) => {
                let reversed = self.define(Rvalue::Load(address, shape));
                self.define(Rvalue::Reverse(reversed))
            }
            Lanes::Scattered(all) => {
                let temps = all
                    .into_iter()
                    .map(|address| self.define(Rvalue::Load(address, Shape { lanes: 1, ..shape })))
                    .collect();
                self.define(Rvalue::Vector(temps))
            }
        };
        if cell.pointer.is_none() {
            self.known.push((location, temp));
        }
        Ok(Value { temp, wide })
    }

    pub fn write(
        &mut self,
        cell: &Cell,
        value: Value,
        mask: Option<Temp>,
        instance: &mut Instance,
    ) -> Result<()> {
        if matches!(self.model.arrays[cell.array].storage, Storage::Errno) {
            return Ok(());
        }
        let (location, lanes) = (instance.location(cell), instance.lanes());
        let value = self.widened(value, lanes);
        if let Some(register) = self.register_for(cell, instance) {
            self.push(Step::Set(register, value));
            return Ok(());
        } else if location.shape.lanes != lanes {
            return Err(Refusal::internal("several lanes write one cell"));
        }
        match self.lanes(cell, lanes, instance)? {
            Lanes::Forward(address) => self.push(Step::Store { address, value, mask }),
            Lanes::Backward(address) => {
                let (value, mask) = (
                    self.define(Rvalue::Reverse(value)),
                    mask.map(|mask| self.define(Rvalue::Reverse(mask))),
                );
                self.push(Step::Store { address, value, mask });
            }
            Lanes::Scattered(all) => {
                for (lane, address) in (0..).zip(all) {
                    let store = Step::Store {
                        address,
                        value: self.define(Rvalue::Lane(value, lane)),
                        mask: None,
                    };
                    let test = mask.map(|mask| self.define(Rvalue::Lane(mask, lane)));
                    self.push(test.into_iter().fold(store, |store, test| Step::If {
                        test,
                        then: vec![store],
                        otherwise: Vec::new(),
                    }));
                }
            }
        }
        let whole = |location: &Location| {
            location.shape.ty.bytes() == self.model.arrays[cell.array].element_bytes
        };
        let apart = |other: &Location| {
            let in_dim = |dim: usize| {
                let still = |location: &Location| location.first[dim] == location.second[dim];
                still(&location)
                    && still(other)
                    && (location.first[dim].clone() - &other.first[dim])
                        .as_constant()
                        .is_some_and(|gap| gap != 0)
            };
            cell.pointer.is_none()
                && whole(&location)
                && whole(other)
                && (0..location.first.len()).any(in_dim)
        };
        self.known.retain(|(other, _)| other.array != cell.array || apart(other));
        if mask.is_none() && cell.pointer.is_none() {
            self.known.push((location, value));
        }
        Ok(())
    }
}
