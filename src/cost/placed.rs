//! A statement at its place in a loop tree: how its iterators move along each loop, and how far.

use super::compute::{Axes, Axis};
use super::profile::{Profile, Reference, Stride};
use super::real::Real;
use crate::model::{Model, NodeId};
use crate::plan::{Kernel, Loop, Role, Vector, directions, linear};
use std::rc::Rc;

pub struct Placed<'a> {
    pub statement: usize,
    pub(super) profile: &'a Profile,
    pub path: Vec<&'a Rc<Loop>>,
    /// Per loop, the step of the iterators; zero for a loop over tiles.
    pub directions: Vec<Vector>,
    /// Per loop and level, how many values its plane takes at most within the loop at that level.
    spans: Vec<Vec<f64>>,
    /// Per level, how many values each iterator takes within one run of the loop there.
    extents: Vec<Vec<Real>>,
    pub(super) is_skewed: bool,
    /// The share of the instances that a test in front of the innermost loop lets through.
    pub(super) share: Real,
}

impl<'a> Placed<'a> {
    pub fn new(statement: usize, profile: &'a Profile, path: Vec<&'a Rc<Loop>>) -> Self {
        let depth = profile.extents.len();
        let planes: Vec<_> =
            path.iter().map(|level| linear(&level.plane[&statement], depth)).collect();
        let plain: Vec<_> = path
            .iter()
            .zip(&planes)
            .map(|(level, plane)| if level.tile == 1 { plane.clone() } else { vec![0; depth] })
            .collect();
        let directions = directions(&plain, depth).unwrap_or(plain);
        let span = |own: usize, level: usize| {
            let outer = (0..level).filter(|&outer| planes[outer] == planes[own]);
            outer.map(|outer| path[outer].tile as f64).fold(f64::INFINITY, f64::min)
        };
        let spans: Vec<Vec<_>> = (0..path.len())
            .map(|own| (0..=path.len()).map(|level| span(own, level)).collect())
            .collect();
        let extent = |level: usize, dim: usize| {
            let moving = (0..path.len()).filter(|&own| directions[own][dim] != 0);
            let reach =
                moving.map(|own| directions[own][dim].abs() as f64 * (spans[own][level] - 1.0));
            profile.extents[dim].min(1.0 + reach.sum::<f64>())
        };
        let extents = (0..=path.len())
            .map(|level| (0..depth).map(|dim| extent(level, dim)).collect())
            .collect();
        let is_skewed =
            directions.iter().any(|own| own.iter().filter(|&&step| step != 0).count() > 1);
        Self { is_skewed, statement, profile, spans, extents, path, directions, share: 1.0.into() }
    }

    pub(super) fn with_share(mut self, model: &Model, density: Option<(NodeId, Real)>) -> Self {
        if let Some((test, share)) = density.filter(|(test, _)| self.profile.test == Some(*test))
            && let Some(inner) =
                self.directions.iter().rfind(|own| own.iter().any(|&step| step != 0))
            && self.kernel().is_none()
            && !self.profile.varying(model, inner).contains(&test)
        {
            self.share = share;
        }
        self
    }

    /// The register tile that the statement is a main one of, and the position of its running loop.
    pub fn kernel(&self) -> Option<(usize, &'a Kernel)> {
        self.path.iter().enumerate().find_map(|(run, level)| match &level.role {
            Role::Run(kernel) if kernel.main.contains(&self.statement) => Some((run, &**kernel)),
            _ => None,
        })
    }

    /// How many values each iterator takes within one run of the loop at `level`.
    pub(super) fn extents(&self, level: usize) -> &[Real] {
        &self.extents[level.min(self.path.len())]
    }

    /// The instances in one run of the loop at `level`. Under a skew they fill only a part of the
    /// box that `extents` gives.
    pub(super) fn instances(&self, level: usize) -> Real {
        let boxed: Real = self.extents(level).iter().copied().product();
        if !self.is_skewed {
            return boxed;
        }
        let lengths =
            (0..self.path.len()).filter(|&own| self.directions[own].iter().any(|&step| step != 0));
        boxed.min(
            lengths.map(|own| self.axis(own, level.min(self.path.len())).length).product::<Real>(),
        )
    }

    /// How often the loop at `level` is entered.
    pub(super) fn entries(&self, level: usize) -> Real {
        if self.is_skewed {
            return self.profile.instances / self.instances(level);
        }
        self.profile.extents.iter().zip(self.extents(level)).map(|(&all, &own)| all / own).product()
    }

    /// Whether the loops from `level` inwards go through whole rows of `reference`, one after another.
    pub(super) fn sweeps(&self, reference: &Reference, level: usize) -> bool {
        let moving = (level..self.path.len())
            .rev()
            .filter(|&own| reference.stride(&self.directions[own]) != Stride::None);
        let [along, across] = moving.take(2).collect::<Vec<_>>()[..] else { return false };
        let steps: Vec<_> = reference.steps(&self.directions[across]).map(i128::abs).collect();
        reference.stride(&self.directions[along]) == Stride::Unit
            && self.spans[along][along].is_infinite()
            && matches!(&steps[..], [outer @ .., 1, 0] if outer.iter().all(|&step| step == 0))
    }

    /// The plain loop at `own`, as it runs within the loop at `level`.
    pub(super) fn axis(&self, own: usize, level: usize) -> Axis {
        let steps =
            self.directions[own].iter().zip(&self.profile.extents).filter(|(step, _)| **step != 0);
        let whole = steps.map(|(step, &extent)| extent / step.abs() as f64).reduce(Real::min);
        let whole = whole.unwrap_or(1.0.into()).max(1.0);
        Axis {
            step: self.directions[own].clone(),
            length: whole.min(self.spans[own][level]),
            whole,
        }
    }

    /// The loops of the register tile that starts at the loop `run`.
    pub fn axes(&self, run: usize) -> Axes {
        // The lengths within a cache tile: the loops over register tiles come right before `run`.
        let axis = |wanted: fn(&Role) -> bool| match self
            .path
            .iter()
            .position(|level| wanted(&level.role))
        {
            Some(own) => {
                let tiles =
                    (0..=run).rev().find(|&level| self.path[level].plane == self.path[own].plane);
                self.axis(own, tiles.unwrap_or(run))
            }
            None => Axis {
                step: vec![0; self.profile.extents.len()],
                length: 1.0.into(),
                whole: 1.0.into(),
            },
        };
        let (jam, lanes) =
            (axis(|role| matches!(role, Role::Jam)), axis(|role| matches!(role, Role::Lanes)));
        Axes {
            run: if self.path[run].tile > 1 { lanes.clone() } else { self.axis(run, run) },
            jam,
            lanes,
        }
    }
}
