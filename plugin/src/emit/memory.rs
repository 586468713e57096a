//! Addresses, accesses with their alias metadata, and the memory that the new code owns.

use super::arithmetic::age;
use super::steps::Emitter;
use crate::llvm::{Metadata, Opcode, Predicate, Value};
use orthant_core::int::{Atom, Poly};
use orthant_core::lower::{Address, Base, Rvalue, Shape, Step};
use orthant_core::model::Reason;
use orthant_core::target::LINE_BYTES;
use std::collections::{BTreeMap, BTreeSet};

/// Per alias class: its scope, and the scopes of all the others.
pub type Scopes = BTreeMap<u32, [Metadata; 2]>;

/// The alias class of the tables of row pointers.
const TABLES: u32 = u32::MAX - 1;

/// Each alias query of the host goes through all scopes. Further classes share these.
const MOST_SCOPES: usize = 24;

impl Emitter<'_> {
    /// Declares the alias scopes and starts the life of the stack areas that threads share.
    pub fn open_memory(&mut self) {
        let (mut classes, mut areas) = (BTreeSet::new(), BTreeMap::new());
        self.nest.code().walk(&mut |step| {
            if let Step::Define(
                _,
                Rvalue::Load(address, _)
                | Rvalue::Panel(address, _)
                | Rvalue::MaskedLoad(address, ..),
            )
            | Step::Store { address, .. }
            | Step::Prefetch(address) = step
            {
                if let Base::Stack { index, bytes, per_thread: false } = address.base {
                    areas.insert(index, bytes);
                }
                classes.insert(address.class);
                classes.extend(matches!(address.base, Base::Row { .. }).then_some(TABLES));
            }
        });
        let builder = &self.builder;
        let domain = builder.distinct(&[], true);
        let scopes: Vec<_> =
            classes.iter().take(MOST_SCOPES).map(|_| builder.distinct(&[domain], true)).collect();
        for (position, class) in (0..scopes.len()).cycle().zip(classes) {
            let (own, others) = (
                builder.tuple(&scopes[position..=position]),
                [&scopes[..position], &scopes[position + 1..]].concat(),
            );
            self.nest.scopes.borrow_mut().insert(class, [own, builder.tuple(&others)]);
        }
        for scope in scopes {
            let own = builder.as_value(builder.tuple(&[scope]));
            builder.intrinsic("llvm.experimental.noalias.scope.decl", &[], &[own]);
        }
        for (index, bytes) in areas {
            let area = self.stack_area(bytes);
            builder.mark_lifetime("llvm.lifetime.start", area);
            self.nest.shared_stack.borrow_mut().insert(index, area);
        }
    }

    pub fn close_memory(&mut self) {
        for &area in self.nest.shared_stack.borrow().values() {
            self.builder.mark_lifetime("llvm.lifetime.end", area);
        }
        if let Some((block, _)) = self.nest.heap.get() {
            self.free(block);
        }
    }

    fn stack_area(&self, bytes: u32) -> Value {
        self.builder.variable(
            self.builder.int(8).array(bytes),
            Some(bytes.next_power_of_two().clamp(8, 32)),
        )
    }

    /// A block from the heap; if there is none, the original loops run.
    pub fn require_memory(&mut self, size: Value) -> Value {
        let block = self.malloc(size);
        let allocated = self.builder.compare(Predicate::LLVMIntNE, block, block.ty().zero());
        self.require(allocated, &Reason::Memory);
        block
    }

    pub fn allocate(&mut self, bytes: &Poly) {
        let size = self.index(&(bytes.clone() + (LINE_BYTES - 1)));
        let block = self.require_memory(size);
        let (builder, word) = (&self.builder, size.ty());
        let negated = builder.binary(
            Opcode::LLVMSub,
            word.zero(),
            builder.cast(Opcode::LLVMPtrToInt, block, word),
        );
        let start = builder
            .offset(block, builder.binary(Opcode::LLVMAnd, negated, word.constant(LINE_BYTES - 1)));
        self.nest.heap.set(Some((block, start)));
    }

    fn base_pointer(&mut self, pointer: &Poly) -> Value {
        match pointer.as_atom() {
            Some(Atom::Param(index)) => self.nest.params.borrow()[index],
            Some(Atom::Select(select)) => {
                let (test, then, otherwise) = (
                    self.condition(&select.0, 64),
                    self.base_pointer(&select.1),
                    self.base_pointer(&select.2),
                );
                self.builder.select(test, then, otherwise)
            }
            _ => unreachable!("a base is a parameter or a choice of two"),
        }
    }

    /// The address of the entry that lies so many bytes into each of some tables, from `table` on.
    pub fn table_entry(&mut self, table: &Poly, path: &[Poly]) -> Value {
        let (offset, outer) = path.split_last().expect("a table");
        let base = match outer {
            [] => Base::Pointer(table.clone()),
            _ => Base::Row { table: table.clone(), path: outer.to_vec() },
        };
        self.pointer(&Address {
            base,
            offset: offset.clone(),
            bytes: 8,
            align: 1,
            class: TABLES,
            independent: true,
        })
    }

    /// Adds the terms of outer loops first and the constant last, as address modes want it.
    pub fn pointer(&mut self, address: &Address) -> Value {
        let mut pointer = match address.base {
            Base::Pointer(ref pointer) => self.base_pointer(pointer),
            Base::Row { ref table, ref path } => {
                let entry = self.table_entry(table, path);
                let row = self.builder.load(self.builder.pointer(), entry, Some(1));
                // The guard's loads come before there are scopes.
                if self.nest.scopes.borrow().contains_key(&TABLES) {
                    self.tag(row, &Address { class: TABLES, independent: true, ..address.clone() });
                }
                row
            }
            Base::Computed(temp) => self.temps[&temp],
            Base::Heap => self.nest.heap.get().expect("the guard has allocated it").1,
            Base::Stack { index, per_thread: false, .. } => self.nest.shared_stack.borrow()[&index],
            Base::Stack { index, bytes, .. } => match self.own_stack.get(&index) {
                Some(&area) => area,
                None => {
                    let area = self.stack_area(bytes);
                    *self.own_stack.entry(index).or_insert(area)
                }
            },
        };
        let moving = address.offset.without_constant();
        let newest = moving.terms().map(|(monomial, _)| age(monomial)).max().flatten();
        let parts = [
            moving.filter(|term| age(term) != newest),
            moving.filter(|term| age(term) == newest),
            address.offset.constant().into(),
        ];
        for part in parts.iter().filter(|part| !part.is_zero()) {
            let bytes = self.wrapping(part);
            pointer = self.builder.offset(pointer, bytes);
        }
        pointer
    }

    fn tag(&self, access: Value, address: &Address) {
        // The guard's own loads lie outside the scopes.
        let Some(&[own, others]) = self.nest.scopes.borrow().get(&address.class) else { return };
        self.builder.attach(access, "alias.scope", own);
        self.builder.attach(access, "noalias", others);
        if let Some(group) = self.group.filter(|_| address.independent) {
            self.builder.attach(access, "llvm.access.group", group);
        }
    }

    pub fn load(&mut self, address: &Address, shape: Shape) -> Value {
        let pointer = self.pointer(address);
        let load = self.builder.load(self.ty(shape), pointer, Some(address.align));
        self.tag(load, address);
        load
    }

    pub fn masked_load(&mut self, address: &Address, shape: Shape, mask: Value) -> Value {
        let pointer = self.pointer(address);
        let load = self.builder.masked_load(self.ty(shape), pointer, address.align, mask);
        self.tag(load, address);
        load
    }

    pub fn store(&mut self, address: &Address, value: Value, mask: Option<Value>) {
        let pointer = self.pointer(address);
        let Some(mask) = mask else {
            return self.tag(self.builder.store(value, pointer, Some(address.align)), address);
        };
        // Masked stores are slow on many CPUs, and conditional updates tend to be rare.
        let any = self.builder.intrinsic("llvm.vector.reduce.or", &[mask.ty()], &[mask]);
        self.choose(
            any,
            |own| own.builder.masked_store(value, pointer, address.align, mask),
            |_| {},
        );
    }

    pub fn prefetch(&mut self, address: &Address) {
        let pointer = self.pointer(address);
        let [for_reading, keep_in_all_levels, data] =
            [0, 3, 1].map(|flag| self.builder.int(32).constant(flag));
        self.builder.intrinsic(
            "llvm.prefetch",
            &[pointer.ty()],
            &[pointer, for_reading, keep_in_all_levels, data],
        );
    }
}
