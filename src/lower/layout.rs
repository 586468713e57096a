//! Where buffers, scalars and packed panels lie, and how much memory they take.

use super::code::{Address, Base};
use super::writer::Writer;
use crate::int::{Cond, Poly};
use crate::ir::Type;
use crate::refusal::Cause;

use crate::model::{ArrayId, Axis, Cell, Model, Node, Reason, Storage};
use crate::options::Options;
use crate::plan::{Kernel, Pack, Plan, Reuse, Role};
use crate::refusal::Result;

use crate::target::{LINE_BYTES, Target};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A piece of memory that the new code owns.
#[derive(Clone)]
pub struct Area {
    pub base: Base,
    pub offset: Poly,
    per_thread: bool,
}

/// The panels of one packed operand. Each starts with a header, which says what it holds.
#[derive(Clone)]
pub struct Panels {
    pub area: Area,
    pub class: u32,
    pub count: i128,
    pub header_bytes: i128,
    /// One step of the running loop.
    pub step_bytes: i128,
    pub bytes: i128,
}

#[derive(Default)]
pub struct Layout {
    /// With the stride of each subscript.
    arrays: BTreeMap<ArrayId, (Area, Vec<Poly>)>,
    pub panels: Vec<(Rc<Kernel>, Pack, Panels)>,
    reuse: BTreeMap<ArrayId, Reuse>,
    classes: u32,
    /// The size of the heap block, if there is one.
    pub heap_bytes: Option<Poly>,
    pub thread_count: Option<Poly>,
    /// Where the first thread's part of the heap block starts, and the size of each part.
    thread_parts: (Poly, Poly),
    /// What is left of the stack.
    stack_bytes: i128,
    stack_areas: u32,
}

impl Layout {
    pub fn new(model: &mut Model, plan: &Plan, target: &Target, options: &Options) -> Result<Self> {
        let mut layout = Self {
            classes: model.arrays.len() as u32,
            stack_bytes: target.stack_bytes(),
            ..Self::default()
        };
        let paths = plan.tree.paths();
        layout.reuse = plan.reuse.clone();
        let is_threaded = |loops: &[&Rc<crate::plan::Loop>]| {
            loops.iter().any(|level| matches!(level.role, Role::Threads))
        };
        for array in model.array_ids() {
            let (axes, contiguous) = match &model.arrays[array].storage {
                Storage::Buffer(buffer) => (buffer.axes.clone(), buffer.contiguous),
                Storage::Scalar => (Vec::new(), 0),
                _ => continue,
            };
            let (mut strides, mut bytes) =
                (vec![Poly::default(); axes.len()], Poly::from(model.arrays[array].element_bytes));
            let others = (0..axes.len()).rev().filter(|&dim| dim != contiguous);
            for dim in (contiguous..axes.len()).take(1).chain(others) {
                strides[dim] = bytes.clone();
                bytes = model.abbreviate(bytes * axes[dim].length());
            }
            let per_thread = plan.reuse.get(&array).is_some_and(|reuse| reuse.per_thread);
            if axes.is_empty() || !model.uses(array).is_empty() {
                let area = layout.reserve(model, bytes, per_thread, axes.is_empty());
                layout.arrays.insert(array, (area, strides));
            }
        }
        for (statement, path) in &paths {
            let Some(Role::Run(kernel)) =
                path.iter().map(|level| &level.role).find(|role| matches!(role, Role::Run(_)))
            else {
                continue;
            };
            for pack in kernel.packs.iter().filter(|pack| pack.statement == *statement) {
                let (side, count) = if pack.across_lanes {
                    (kernel.width, kernel.panel.1)
                } else {
                    (kernel.height, 1)
                };
                let (header_bytes, step_bytes) = (
                    whole_lines(8 * (path.len() as i128 + super::packing::FIXED_WORDS)),
                    side * model.type_of(pack.node).bytes(),
                );
                let bytes = header_bytes + whole_lines(step_bytes * kernel.panel.0);
                let area = layout.on_heap(model, (bytes * count).into(), is_threaded(path));
                layout.panels.push((
                    kernel.clone(),
                    pack.clone(),
                    Panels { area, class: layout.classes, count, header_bytes, step_bytes, bytes },
                ));
                layout.classes += 1;
            }
        }
        layout.size_heap(model, target, options)?;
        Ok(layout)
    }

    fn reserve(
        &mut self,
        model: &mut Model,
        bytes: Poly,
        per_thread: bool,
        is_scalar: bool,
    ) -> Area {
        match bytes.as_constant() {
            Some(bytes) if is_scalar || bytes <= self.stack_bytes => {
                self.stack_bytes -= bytes;
                self.stack_areas += 1;
                Area {
                    base: Base::Stack { index: self.stack_areas, bytes: bytes as u32, per_thread },
                    offset: Poly::default(),
                    per_thread: false,
                }
            }
            _ => self.on_heap(model, bytes, per_thread),
        }
    }

    fn on_heap(&mut self, model: &mut Model, bytes: Poly, per_thread: bool) -> Area {
        let end = if per_thread { &mut self.thread_parts.1 } else { &mut self.thread_parts.0 };
        let offset = end.clone();
        *end = model
            .abbreviate(offset.clone() + (bytes + (LINE_BYTES - 1)).floor(LINE_BYTES) * LINE_BYTES);
        Area { base: Base::Heap, offset, per_thread }
    }

    fn size_heap(&mut self, model: &mut Model, target: &Target, options: &Options) -> Result<()> {
        let (mut total, part) = self.thread_parts.clone();
        if !part.is_zero() {
            let node = model.nodes.add(Node::ThreadCount);
            let count = Poly::param(model.param(node, Type::Int(32), |_| "threads".into()));
            total = model.abbreviate(total + part * &count);
            self.thread_count = Some(count);
        }
        if total.is_zero() {
            return Ok(());
        }
        require_heap(model, &total, target, options)?;
        self.heap_bytes = Some(total);
        Ok(())
    }

    /// The address `offset` bytes into the area of the thread with the number `thread`.
    pub fn within(
        &self,
        area: &Area,
        thread: Poly,
        offset: Poly,
        (bytes, align): (i128, u32),
        class: u32,
    ) -> Address {
        let part = if area.per_thread {
            thread * &self.thread_parts.1 + &self.thread_parts.0
        } else {
            Poly::default()
        };
        Address {
            base: area.base.clone(),
            offset: part + &area.offset + offset,
            bytes,
            align,
            class,
            independent: true,
        }
    }
}

/// Refuses a block of `bytes` where there is no heap, and else requires it to be within the cap.
pub fn require_heap(
    model: &mut Model,
    bytes: &Poly,
    target: &Target,
    options: &Options,
) -> Result<()> {
    let within_cap = Cond::at_most(bytes, i128::from(options.max_bytes));
    if !target.hosted {
        return Err(Cause::NoHeap.into());
    } else if options.max_bytes == 0 || within_cap.as_bool() == Some(false) {
        return Err(Cause::OverCap.into());
    }
    model.require(within_cap, Reason::Memory);
    Ok(())
}

fn whole_lines(bytes: i128) -> i128 {
    (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES
}

impl Panels {
    pub fn is_per_thread(&self) -> bool {
        self.area.per_thread
    }
}

impl Writer<'_> {
    /// The address of an affine cell in the instance `point` of the statement.
    pub fn address(&self, statement: usize, cell: &Cell, point: &[Poly]) -> Address {
        let class = cell.array.index() as u32;
        let axes = match &self.model.arrays[cell.array].storage {
            Storage::Memory(memory) => {
                let (choice, subscripts) =
                    cell.subscripts.split_at(cell.subscripts.len() - memory.strides.len());
                let pointer = |position: usize| Poly::param(memory.bases[position]);
                let (table, rows) = match choice.split_at(memory.bases.len() - 1) {
                    ([which], rows) => {
                        (Poly::select(Cond::zero(which.at(point)), pointer(0), pointer(1)), rows)
                    }
                    (_, rows) => (pointer(0), rows),
                };
                let path =
                    memory.tables.iter().zip(rows).map(|(own, row)| own.offset(row.at(point)));
                let base = if rows.is_empty() {
                    Base::Pointer(table)
                } else {
                    Base::Row { table, path: path.collect() }
                };
                let offset = subscripts
                    .iter()
                    .zip(&memory.strides)
                    .map(|(subscript, stride)| subscript.at(point) * stride)
                    .sum::<Poly>();
                return Address {
                    base,
                    offset: offset + &memory.shift,
                    bytes: cell.ty.bytes(),
                    align: cell.align,
                    class,
                    independent: true,
                };
            }
            Storage::Buffer(buffer) => &buffer.axes[..],
            _ => &[],
        };
        let position = |(axis, subscript): (&Axis, &Poly)| match *axis {
            Axis::Whole(ref range) => subscript.at(point) - &range.low,
            Axis::Folded { size, sign, phase, .. } => {
                let value = subscript.clone() * sign - phase;
                // Within a tile of that size, the remainder is a plain difference.
                match self.loops.iter().find(|(level, _)| {
                    size > 1 && level.tile == size && level.plane.get(&statement) == Some(&value)
                }) {
                    Some((_, tile)) => value.at(point) - Poly::var(*tile) * size,
                    None => value.at(point).modulo(size),
                }
            }
        };
        let (area, strides) = &self.layout.arrays[&cell.array];
        let offset = axes
            .iter()
            .zip(&cell.subscripts)
            .map(position)
            .zip(strides)
            .map(|(position, stride)| position * stride)
            .sum();
        let reused_by_loop =
            self.layout.reuse.get(&cell.array).is_some_and(|reuse| reuse.by_innermost);
        let align = Cell::owned(cell.array, Vec::new(), cell.ty).align;
        Address {
            independent: !axes.is_empty() && !reused_by_loop,
            ..self.layout.within(
                area,
                Poly::var(Self::THREAD),
                offset,
                (cell.ty.bytes(), align),
                class,
            )
        }
    }
}
