//! The option `dispatch`: a function is planned once for each of some x86 processors, and each of
//! its regions gets the plans of all.

use crate::lift::{Contraction, Lifted};
use crate::llvm::{Opcode, Unit};
use crate::machine;
use orthant_core::driver::{Outcome, Replacement};
use orthant_core::ir::{Host, Kind, LoopId, Op, ValueId};
use orthant_core::lower::{Rvalue, Step};
use orthant_core::options::Options;
use orthant_core::refusal;
use orthant_core::target::{Target, caches};
use std::ops::RangeInclusive;

/// What the running processor has, as the new code numbers it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Built = 1,
    Avx2,
    Avx512,
}

pub struct Processor {
    pub level: Level,
    pub target: Target,
    pub is_widest: bool,
}

impl Processor {
    fn name(&self) -> Option<&'static str> {
        [None, Some("AVX2"), Some("AVX-512")][self.level as usize - 1]
    }

    pub fn suffix(&self) -> String {
        self.name().map(|name| format!(" with {name}")).unwrap_or_default()
    }
}

/// A region's plan for one processor, and the levels that run it.
pub struct Variant<'a> {
    pub plan: &'a Replacement,
    pub processor: &'a Processor,
    pub levels: RangeInclusive<i128>,
}

/// The widest first, and last the build's own. Only code that is `outlined` can have other features.
pub fn processors(unit: &Unit, options: &Options, outlined: bool) -> Vec<Processor> {
    let (function, built) = (unit.function, machine::target(unit, options));
    let widest =
        function.setting("prefer-vector-width").and_then(|own| own.parse().ok()).unwrap_or(512);
    let wider = [
        (Level::Avx512, "avx512f", 64, 32, "skylake-avx512"),
        (Level::Avx2, "avx2", 32, 16, "haswell"),
    ];
    let dispatches = options.dispatch
        && outlined
        && built.vector_bytes > 0
        && machine::is_on(function, &["x86_64"])
        && function.enable_x86_assembly();
    let wider = wider.into_iter().filter(|&(_, feature, bytes, ..)| {
        dispatches && 8 * bytes <= widest && !function.features().iter().any(|own| own == feature)
    });
    let target = |(level, _, vector_bytes, vector_registers, like)| {
        let (original_vector_bytes, caches) = (Some(built.vector_bytes), caches(like, options));
        let dot_steps = if function.has_attribute("sanitize_memory") { 0 } else { 2 };
        (
            level,
            Target {
                vector_bytes,
                vector_registers,
                original_vector_bytes,
                caches,
                dot_steps,
                ..built.clone()
            },
        )
    };
    let all = wider.map(target).chain([(Level::Built, built.clone())]).enumerate();
    all.map(|(position, (level, target))| Processor { level, target, is_widest: position == 0 })
        .collect()
}

/// Whether the region gives the bits of the build's own code on that processor too.
fn keeps_its_bits(lifted: &Lifted, plan: &Replacement, level: Level) -> bool {
    let function = &lifted.function;
    // AVX-512 brings FMA, and clang's `-ffp-contract=fast` makes the back end fuse whatever the IR says.
    let is_forced = level == Level::Avx512
        && lifted.contraction == Contraction::Never
        && !lifted.unit.function.producers().iter().any(|name| name.contains("flang"));
    let differs = |&id: &ValueId| {
        let own = lifted.value(id);
        lifted.is_loose(id)
            || (is_forced && own.opcode() == Some(Opcode::LLVMFMul) && own.contracts())
            // The features decide how vectors are passed, and what an inlined callee fuses.
            || matches!(function.values[id].kind, Kind::Pure { op: Op::Call { on_any_thread: false }, .. })
    };
    level == Level::Built
        || !plan.region.blocks.iter().flat_map(|&block| &function.blocks[block].values).any(differs)
}

/// A region's plans with their processors, widest first. The one among the outcomes is `None`.
type Plans<'p> = Vec<(Option<Replacement>, &'p Processor)>;

pub struct Variants<'p> {
    regions: Vec<(LoopId, Plans<'p>)>,
}

impl Variants<'_> {
    pub fn of<'a>(&'a self, outcomes: &'a [Outcome]) -> Vec<Vec<Variant<'a>>> {
        let of_region = |first: &'a Replacement| {
            let (_, all) = self
                .regions
                .iter()
                .find(|(nest, _)| *nest == first.region.nests[0])
                .expect("a region");
            let mut highest = Level::Avx512 as i128;
            let variant = |(plan, processor): &'a (Option<Replacement>, &Processor)| {
                let levels = processor.level as i128
                    ..=std::mem::replace(&mut highest, processor.level as i128 - 1);
                Variant { plan: plan.as_ref().unwrap_or(first), processor, levels }
            };
            all.iter().map(variant).collect()
        };
        outcomes.iter().filter_map(|own| own.result.as_ref().ok()).map(of_region).collect()
    }
}

/// Whether `plan` uses a value from inside the region of `other`, which that does not provide.
fn lacks(lifted: &Lifted, plan: &Replacement, other: &Replacement) -> bool {
    let mut lacks = false;
    plan.walk(&mut |step| {
        if let Step::Define(_, Rvalue::Outside(value)) = step {
            lacks |= lifted.function.values[*value]
                .home
                .is_some_and(|(own, _)| other.region.blocks.contains(&own))
                && other.code.versions[0].results.iter().all(|(own, _)| own != value);
        }
    });
    lacks
}

/// One list of outcomes from those of each processor. Where they cut the function into different
/// regions, the wider processor has its way.
pub fn merged<'p>(
    lifted: &Lifted,
    processors: &'p [Processor],
    all: Vec<Vec<Outcome>>,
) -> (Vec<Outcome>, Variants<'p>) {
    let (mut outcomes, mut regions) = (Vec::<Outcome>::new(), Vec::<(LoopId, Plans)>::new());
    for (processor, outcome) in processors
        .iter()
        .zip(all)
        .flat_map(|(own, all)| all.into_iter().map(move |each| (own, each)))
    {
        let plan = match &outcome.result {
            Ok(plan) if keeps_its_bits(lifted, plan, processor.level) => plan,
            Err(refusal) if processor.is_widest || refusal.kind() == refusal::Kind::Internal => {
                outcomes.push(outcome);
                continue;
            }
            _ => continue,
        };
        let is_alike = |other: &Replacement| {
            (&other.region.nests, &other.region.blocks, &other.region.exiting)
                == (&plan.region.nests, &plan.region.blocks, &plan.region.exiting)
        };
        let clashes = |other: &Replacement| {
            !is_alike(other)
                && (!other.region.blocks.is_disjoint(&plan.region.blocks)
                    || lacks(lifted, plan, other)
                    || lacks(lifted, other, plan))
        };
        let others = regions.iter().flat_map(|(_, all)| all).filter_map(|(own, _)| own.as_ref());
        if !processor.is_widest
            && outcomes.iter().filter_map(|own| own.result.as_ref().ok()).chain(others).any(clashes)
        {
            continue;
        }
        match regions.iter_mut().find(|(nest, _)| *nest == outcome.nests[0]) {
            Some((_, all)) => all.push((outcome.result.ok(), processor)),
            None => {
                regions.push((outcome.nests[0], vec![(None, processor)]));
                outcomes.push(outcome);
            }
        }
    }
    outcomes.sort_by_key(|own| lifted.function.loops[own.nests[0]].header);
    for plan in outcomes.iter_mut().filter_map(|own| own.result.as_mut().ok()) {
        let own = regions
            .iter()
            .filter(|(nest, _)| *nest == plan.region.nests[0])
            .flat_map(|(_, all)| all);
        let names: Vec<_> = own.filter_map(|(_, processor)| processor.name()).collect();
        plan.summary
            .changes
            .extend((!names.is_empty()).then(|| format!("dispatched to {}", names.join(" and "))));
    }
    (outcomes, Variants { regions })
}
