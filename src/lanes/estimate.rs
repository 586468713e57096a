//! The number of lanes, and what they are estimated to gain at the sizes of a call.

use super::cost::{Estimator, UNKNOWN_LENGTH, USUAL_LENGTH};
use super::forms::Needs;
use super::groups::Role;
use super::inspect::Pass;
use super::slice::Slice;
use super::split::Split;
use super::{Body, Bundle};
use crate::cost::{HIGHEST_RATE, RATE_WORK, Real, Routine, record};
use crate::int::{Atom, Poly};
use crate::ir::{LoopId, Type, ValueId};
use crate::refusal::{Cause, Result};
use crate::target::Target;
use std::collections::BTreeMap;

const MOST_LENGTHS: usize = 4;
/// What several vectors at once have to gain over one, and the most operations that they may take.
const WIDER_GAIN: f64 = 1.15;
const WIDER_OPERATIONS: usize = 400;
/// A larger body is emitted only once.
const COPIED_OPERATIONS: usize = 150;

/// A loop over blocks of iterations. Each takes as many as it can of what the one before has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub lanes: u32,
    /// Whether a block may have fewer iterations than lanes. The other lanes then repeat the first.
    pub is_partial: bool,
}

/// A load across rows that an outer loop repeats. Each block transposes it into a panel once.
pub struct Pack {
    pub along: LoopId,
    pub length: Poly,
    pub needs: Needs,
}

pub struct Estimate {
    pub stretches: Vec<Stretch>,
    pub packs: BTreeMap<ValueId, Pack>,
    /// By access.
    pub bundles: BTreeMap<usize, Bundle>,
    /// The inputs of the routine, and their product that stands for the work. The first is the root's.
    pub lengths: Vec<Poly>,
    pub work: Poly,
    pub cycles_per_work: f64,
    /// The cycles of one run of the original at the usual lengths, and how much faster the lanes are.
    pub cycles: f64,
    pub gain: f64,
    /// Gives the rates of both, and then which is better.
    pub routine: Routine,
    pub has_loose_results: bool,
}

fn packs(body: &Body, split: &Split, target: &Target) -> BTreeMap<ValueId, Pack> {
    let (forms, flow) = (&body.forms, &body.forms.flow);
    let pack = |load: ValueId| {
        let position = body.accesses_of(load).start;
        let (access, mut needs) = (&body.accesses[position], Needs::new());
        let (along, stride) = (flow.level(access.block), body.strides[position].as_ref()?);
        let counters = [flow.root, along].map(|own| forms.counter(own));
        let is_other = |atom: &Atom| matches!(atom, Atom::Var(_)) && !counters.contains(atom);
        let length = forms.exact_repeats(along, &mut needs).filter(|own| !own.varies())? + 1;
        (target.hosted
            && body.role(position) == Role::Read
            && flow.around(access.block).count() > 2
            && stride.as_constant().is_none_or(|own| own.abs() > access.bytes())
            && !access.address().mentions(&is_other)
            && body.found_by_passes(super::inspect::polys(&needs).chain([&length])).is_empty()
            && flow.always_runs(access.block, along)
            && body.variance.spread.masks(flow, access.block).is_empty())
        .then_some((load, Pack { along, length, needs }))
    };
    split.lanes.loads(flow).filter_map(pack).collect()
}

/// The lanes of one vector of the widest data.
fn natural_lanes(body: &Body, split: &Split, target: &Target) -> u32 {
    let values = &body.forms.flow.function.values;
    let bytes = |&value: &ValueId| match (body.accesses_of(value).next(), values[value].ty) {
        (Some(own), _) => Some(body.accesses[own].bytes()),
        (_, ty @ (Type::Float { .. } | Type::Int(..=32))) => Some(ty.bytes()),
        _ => None,
    };
    let varying = split.lanes.values.iter().filter(|&&own| body.variance.varies(own));
    (target.vector_bytes / varying.filter_map(bytes).max().unwrap_or(8).max(2)) as u32
}

fn stretches(
    body: &Body,
    split: &Split,
    target: &Target,
    [wide, narrow]: [u32; 2],
) -> Vec<Stretch> {
    let is_contiguous = |own: usize| {
        body.strides[own].as_ref().and_then(Poly::as_constant).map(i128::abs)
            == Some(body.accesses[own].bytes())
    };
    let masked = split
        .lanes
        .values
        .iter()
        .flat_map(|&own| body.accesses_of(own))
        .filter(|&own| is_contiguous(own));
    let least_bytes = masked.map(|own| body.accesses[own].bytes()).min();
    let [full, partial] =
        [false, true].map(|is_partial| move |lanes| Stretch { lanes, is_partial });
    let has_masks = least_bytes
        .is_none_or(|bytes| target.has_masked_loads() && (bytes >= 4 || target.vector_bytes >= 64));
    let is_large = split.lanes.values.len() > COPIED_OPERATIONS;
    match () {
        () if body.wave.is_some() || !has_masks => vec![full(wide), full(1)],
        () if is_large => vec![partial(wide)],
        () if body.scratch_groups().next().is_some() => vec![full(wide), partial(wide)],
        () => vec![full(wide), partial(narrow)],
    }
}

pub fn estimate(
    body: &Body,
    split: &Split,
    passes: [&[Pass]; 2],
    rehearsal: &Slice,
    target: &Target,
    inner_gains: &BTreeMap<LoopId, f64>,
) -> Result<Estimate> {
    let (flow, costs, packs) = (&body.forms.flow, &target.costs, packs(body, split, target));
    // For each loop: the input that gives its length, or else a constant.
    let (mut inputs, mut lengths) = (Vec::<Poly>::new(), BTreeMap::new());
    let mut loops = flow.loops();
    loops[1..].sort_by_key(|&own| {
        std::cmp::Reverse(flow.around(flow.header(own)).count() + flow.function.height(own))
    });
    for own in loops {
        let length = body.forms.exact_repeats(own, &mut Needs::new()).map(|own| own + 1);
        let known = length.filter(|own| !own.varies() && body.found_by_passes([own]).is_empty());
        let alike = known.as_ref().and_then(|own| {
            inputs.iter().position(|other| other.without_constant() == own.without_constant())
        });
        let entry = match (known.as_ref().and_then(Poly::as_constant), known) {
            (Some(constant), _) => Err(constant.max(1) as f64),
            (_, Some(_)) if let Some(input) = alike => Ok(input),
            (_, Some(length)) if inputs.len() < MOST_LENGTHS => {
                inputs.push(length);
                Ok(inputs.len() - 1)
            }
            _ => Err(UNKNOWN_LENGTH),
        };
        lengths.insert(own, entry);
    }
    let natural = natural_lanes(body, split, target);
    // A wavefront apart, no block has fewer lanes.
    let mut bundles = body.bundles(&split.lanes, natural);
    let is_packed = |own: &usize| packs.contains_key(&body.accesses[*own].value);
    bundles.retain(|_, bundle| !bundle.iter().any(is_packed));
    let estimator = |input: &dyn Fn(usize) -> Real| {
        let lengths =
            lengths.iter().map(|(&own, entry)| (own, entry.map_or_else(Real::from, input)));
        Estimator {
            body,
            target,
            packs: &packs,
            bundles: &bundles,
            lengths: lengths.collect(),
            inner_gains,
        }
    };
    let usual = estimator(&|_| USUAL_LENGTH.into());
    let carried =
        |own: LoopId| flow.phis(flow.header(own)).filter(|own| body.variance.varies(*own)).count();
    let registers = flow.loops().into_iter().map(carried).max().unwrap_or(0) as i128 + 2;
    let rate = |lanes: u32| (usual.block(split, lanes) / f64::from(lanes)).typical();
    let mut wide = natural;
    for vectors in [2, 4] {
        let fits = vectors as usize * split.lanes.values.len() <= WIDER_OPERATIONS
            && i128::from(vectors) * registers <= target.vector_registers
            && f64::from(vectors * natural) <= usual.lengths[&flow.root].typical().min(64.0)
            && (vectors == 2 || body.scratch_groups().next().is_none());
        if fits && rate(vectors * natural) * WIDER_GAIN < rate(wide) {
            wide = vectors * natural;
        }
    }
    if body.wave.is_some() && natural >= 8 && rate(natural / 2) < rate(wide) * WIDER_GAIN {
        wide = natural / 2;
    }
    if natural < 2 {
        return Err(Cause::NotInLanes.into());
    }
    let stretches = stretches(body, split, target, [wide, natural]);
    let whole = body.forms.source_slice(flow.values.iter().map(|&own| super::Need::Value(own)));
    let cycles = |estimator: &Estimator| {
        let (length, last) = (estimator.lengths[&flow.root], stretches[stretches.len() - 1]);
        let original = estimator.scalar(&whole, true) * length;
        let pass = |own: &Pass| {
            estimator.scalar(&own.slice, false) * if own.is_whole { length } else { 1.0.into() }
        };
        let mut lanes = passes.iter().copied().flatten().map(pass).sum::<Real>()
            + estimator.scalar(rehearsal, false);
        if !rehearsal.nodes.is_empty() {
            lanes += estimator.scalar(&whole, false) * 0.5 + costs.allocation_cycles;
        }
        let (full, rest) = (
            estimator.block(split, wide),
            if last.is_partial {
                estimator.block(split, last.lanes)
            } else {
                estimator.scalar(&whole, false)
            },
        );
        // On average, half a block is left over.
        let left = length.min(f64::from(wide) / 2.0);
        let blocks = (left / f64::from(last.lanes)).max(1.0);
        lanes += length.if_less(
            f64::from(wide),
            || rest * (length / f64::from(last.lanes)).max(1.0),
            || full * (length - left) / f64::from(wide) + rest * blocks,
        );
        [original, lanes + costs.choice_cycles + 2.0 * body.pairs.len() as f64]
    };
    let nest = |inner: LoopId| flow.around(flow.header(inner)).map(|own| lengths[&own]);
    let runs =
        |inner: LoopId| nest(inner).map(|own| own.err().unwrap_or(USUAL_LENGTH)).product::<f64>();
    let busiest =
        flow.loops().into_iter().max_by(|&a, &b| runs(a).total_cmp(&runs(b))).expect("the root");
    let factors: Vec<_> = nest(busiest).filter_map(|own| own.ok()).collect();
    // Constant lengths count as work too, or the rates would pass their range.
    let constant =
        nest(busiest).filter_map(|own| own.err()).product::<f64>().min(f64::from(u32::MAX));
    let has_loose_results = flow.values.iter().any(|&own| body.forms.host.is_loose(own));
    let formula = record(|| {
        let input = |index: usize| Real::input(index, USUAL_LENGTH, [1.0, f64::from(u32::MAX)]);
        let work = factors.iter().map(|&own| input(own)).product::<Real>() * constant;
        let [original, lanes] = cycles(&estimator(&input))
            .map(|own| (own / work * RATE_WORK as f64).max(1.0).min(HIGHEST_RATE as f64));
        let better = (lanes * crate::cost::trusted_gain(has_loose_results)).if_less(
            original,
            || 1.0.into(),
            || 0.0.into(),
        );
        vec![original, lanes, better]
    });
    let [original, lanes] = cycles(&usual).map(Real::typical);

    log::debug!("{:?}: {original:.0} cycles, {lanes:.0} in {stretches:?}", flow.root);
    Ok(Estimate {
        routine: Routine::new(&formula, inputs.len()),
        work: factors
            .iter()
            .fold(Poly::from(constant as i128), |all, &own| all * Poly::var(own as u32)),
        cycles_per_work: original / USUAL_LENGTH.powi(factors.len() as i32) / constant,
        cycles: original,
        gain: original / lanes,
        lengths: inputs,
        stretches,
        packs,
        bundles,
        has_loose_results,
    })
}
