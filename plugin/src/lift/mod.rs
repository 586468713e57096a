//! From an LLVM function to the core's.

mod complex;
mod contraction;
mod host;
mod instructions;
mod names;
mod places;

pub use complex::Fallback;
pub use contraction::Contraction;
pub use names::function_name;
pub use places::is_in_library;

use crate::llvm::{self, Opcode, Scev, TypeKind, Unit};
use crate::selection;
use orthant_core::ir::{
    Block, BlockId, Branch, Expr, Function, Kind, Loop, LoopId, LoopStatus, Op, Type, Value,
    ValueId,
};
use orthant_core::options::Options;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The hint on the loops that Orthant has generated or keeps as a fallback.
pub const FINISHED: &str = "orthant.finished";

/// The hints that the shim puts on a loop that it has recovered, and on what it leaves of the old one.
const RECOVERED: &str = "orthant.recovered";
const SPARE: &str = "orthant.spare";
const INLINED: &str = "orthant.inlined";

/// The core's view of a function, and the way back to LLVM's.
pub struct Lifted<'a> {
    pub unit: &'a Unit,
    pub function: Function,
    pub contraction: Contraction,
    values: Vec<llvm::Value>,
    blocks: Vec<llvm::Block>,
    types: RefCell<Vec<llvm::Type>>,
    value_ids: HashMap<llvm::Value, ValueId>,
    block_ids: HashMap<llvm::Block, BlockId>,
    exprs: RefCell<HashMap<Scev, Option<Rc<Expr>>>>,
}

impl<'a> Lifted<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let blocks = unit.function.blocks_in_order();
        let mut lifted = Self {
            unit,
            function: Function { name: unit.function.name(), ..Function::default() },
            contraction: Contraction::of(unit),
            values: Vec::new(),
            block_ids: blocks.iter().copied().zip((0..).map(BlockId::new)).collect(),
            blocks,
            types: RefCell::default(),
            value_ids: HashMap::new(),
            exprs: RefCell::default(),
        };
        for block in lifted.blocks.clone() {
            lifted.lift_block(block);
        }
        for id in (0..lifted.blocks.len()).map(BlockId::new) {
            for to in lifted.function.blocks[id].successors.clone() {
                lifted.function.blocks[to].predecessors.push(id);
            }
        }
        lifted.mark_loops();
        lifted
    }

    pub fn value(&self, id: ValueId) -> llvm::Value {
        self.values[id.index()]
    }

    pub fn block(&self, id: BlockId) -> llvm::Block {
        self.blocks[id.index()]
    }

    pub fn header(&self, of: LoopId) -> llvm::Block {
        self.block(self.function.loops[of].header)
    }

    pub fn loop_at(&self, header: llvm::Block) -> Option<LoopId> {
        (0..self.function.loops.len()).map(LoopId::new).find(|&own| self.header(own) == header)
    }

    /// The LLVM type behind the id of a `Type::Float` or a `Type::Other`.
    pub fn numbered_type(&self, id: u32) -> llvm::Type {
        self.types.borrow()[id as usize]
    }

    /// Closes the loops that annotations rule out, and those around them, and returns them all.
    /// The driver still looks for nests inside.
    pub fn exclude_unselected_loops(&mut self, options: &Options) -> HashSet<LoopId> {
        let annotations = self.unit.annotations();
        let excluded: HashSet<_> = (0..self.function.loops.len())
            .map(LoopId::new)
            .filter(|&own| {
                let hints = self.unit.loop_hints(self.block(self.function.loops[own].header));
                !selection::selects_loop(&hints, &annotations, options)
            })
            .flat_map(|own| self.function.around(Some(own)))
            .collect();
        for &own in &excluded {
            let status = &mut self.function.loops[own].status;
            if matches!(status, LoopStatus::Open | LoopStatus::Recovered) {
                *status = LoopStatus::Directed;
            }
        }
        excluded
    }

    fn lift_type(&self, ty: llvm::Type) -> Type {
        use TypeKind::*;
        let mut types = self.types.borrow_mut();
        let mut id = || {
            types.iter().position(|&known| known == ty).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            }) as u32
        };
        let bytes = || u32::try_from(ty.store_bytes(self.unit.function)).unwrap_or(0);
        match ty.kind() {
            LLVMIntegerTypeKind => Type::Int(ty.bits()),
            _ if ty.is_plain_pointer() => Type::Pointer,
            LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind
            | LLVMX86_FP80TypeKind | LLVMFP128TypeKind => Type::Float { bytes: bytes(), id: id() },
            _ => Type::Other { bytes: bytes(), id: id() },
        }
    }

    /// The id of a value. An instruction's own entry is filled in when its block is lifted.
    fn intern(&mut self, value: llvm::Value) -> ValueId {
        if let Some(&id) = self.value_ids.get(&value) {
            return id;
        }
        let (id, ty) = (ValueId::new(self.values.len()), self.lift_type(value.ty()));
        let kind = value.as_integer().map_or(Kind::Input, Kind::Constant);
        self.function.values.push(Value {
            ty,
            kind,
            operands: Vec::new(),
            users: Vec::new(),
            home: None,
        });
        self.values.push(value);
        self.value_ids.insert(value, id);
        id
    }

    fn lift_block(&mut self, block: llvm::Block) {
        let (own, mut values) = (self.block_ids[&block], Vec::new());
        for (position, instruction) in block.instructions().enumerate() {
            let id = self.intern(instruction);
            let (kind, operands) = match instruction.opcode() {
                _ if instruction == block.terminator() => {
                    (Kind::Terminator, instruction.operands())
                }
                Some(Opcode::LLVMPHI) => {
                    let reachable = instruction
                        .incoming()
                        .into_iter()
                        .filter_map(|(from, value)| Some((*self.block_ids.get(&from)?, value)));
                    let (blocks, operands) = reachable.unzip();
                    (Kind::Phi(blocks), operands)
                }
                _ if self.is_absorbed(instruction) || Fallback::stands_for(instruction) => {
                    (Kind::Marker, Vec::new())
                }
                _ if let Some(fallback) = Fallback::of(instruction) => (
                    Kind::Pure { op: Op::Fallback, widens: true, speculatable: true },
                    fallback.operands(),
                ),
                _ => match self.fusion(instruction) {
                    Some(fusion) => {
                        let op = Op::FloatMulAdd { reassociates: false };
                        (
                            Kind::Pure { op, widens: true, speculatable: true },
                            fusion.operands(instruction),
                        )
                    }
                    None => (self.classify(instruction), instruction.operands()),
                },
            };
            let operands: Vec<_> = operands
                .into_iter()
                .filter(|operand| !operand.is_block())
                .map(|operand| self.intern(operand))
                .collect();
            operands.iter().for_each(|&operand| self.function.values[operand].users.push(id));
            let value = &mut self.function.values[id];
            (value.kind, value.operands, value.home) = (kind, operands, Some((own, position)));
            values.push(id);
        }
        let end = block.terminator();
        let first = self.function.values[self.value_ids[&end]].operands.first().copied();
        let branch = match (end.opcode(), first) {
            (Some(Opcode::LLVMBr), Some(test)) => Branch::If(test),
            (Some(Opcode::LLVMBr | Opcode::LLVMRet), _) => Branch::Always,
            (Some(Opcode::LLVMSwitch), Some(value)) => end
                .cases()
                .into_iter()
                .map(llvm::Value::as_integer)
                .collect::<Option<_>>()
                .map_or(Branch::Other, |cases| Branch::Switch(value, cases)),
            (Some(Opcode::LLVMIndirectBr | Opcode::LLVMCallBr), _) => Branch::Computed,
            _ => Branch::Other,
        };
        let successors = block.successors().iter().map(|to| self.block_ids[to]).collect();
        let innermost = self.enter_loops(block);
        self.function.blocks.push(Block {
            values,
            branch,
            successors,
            predecessors: Vec::new(),
            innermost,
        });
    }

    /// Adds the block to its loops, of which a header starts the innermost, and returns that one.
    fn enter_loops(&mut self, block: llvm::Block) -> Option<LoopId> {
        let (own, headers) = (self.block_ids[&block], self.unit.loops_around(block));
        let is_header = headers.first() == Some(&block);
        let around = headers
            .get(usize::from(is_header))
            .and_then(|header| self.function.blocks[self.block_ids[header]].innermost);
        let mut innermost = around;
        if is_header {
            let id = LoopId::new(self.function.loops.len());
            self.function.loops.push(Loop {
                header: own,
                parent: around,
                children: Vec::new(),
                blocks: Vec::new(),
                status: LoopStatus::Open,
            });
            around.into_iter().for_each(|parent| self.function.loops[parent].children.push(id));
            innermost = Some(id);
        }
        for each in self.function.around(innermost).collect::<Vec<_>>() {
            self.function.loops[each].blocks.push(own);
        }
        innermost
    }

    fn mark_loops(&mut self) {
        const DIRECTIVES: [&str; 6] = [
            "disable_nonforced",
            "vectorize.",
            "interleave.",
            "unroll",
            "distribute.",
            "pipeline.",
        ];
        const NO_UNROLLING: &str = "llvm.loop.unroll.disable";
        let hints: Vec<_> = self
            .function
            .loops
            .iter()
            .map(|each| self.unit.loop_hints(self.block(each.header)))
            .collect();
        // -fno-unroll-loops puts the hint of `#pragma nounroll` on every loop.
        let by_flag =
            hints.len() > 1 && hints.iter().all(|own| own.iter().any(|hint| hint == NO_UNROLLING));
        let directs = |hint: &String| {
            let listed = hint
                .strip_prefix("llvm.loop.")
                .is_some_and(|rest| DIRECTIVES.iter().any(|start| rest.starts_with(start)));
            listed && !(by_flag && hint == NO_UNROLLING)
        };
        for (each, hints) in self.function.loops.iter_mut().zip(hints) {
            if hints.iter().any(|hint| hint == FINISHED || hint == "llvm.loop.isvectorized") {
                each.status = LoopStatus::Finished;
            } else if hints.iter().any(directs) {
                each.status = LoopStatus::Directed;
            } else if hints.iter().any(|hint| hint == SPARE) {
                each.status = LoopStatus::Spare;
            } else if hints.iter().any(|hint| hint == RECOVERED) {
                each.status = LoopStatus::Recovered;
            } else if hints.iter().any(|hint| hint == INLINED) {
                each.status = LoopStatus::Inlined;
            }
        }
    }
}
