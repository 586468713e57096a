//! The first phase: one walk over the region, which turns machine integers into polynomials.

use super::Guesses;
use super::survey::Survey;
use crate::int::{Cond, Poly};
use crate::ir::{Graph, LoopId, SiteId, ValueId};
use crate::isl::Set;
use crate::model::{Model, NodeId, Reason};
use crate::refusal;
use crate::refusal::Result;
use crate::target::Target;
use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};

pub struct Walker<'a> {
    pub survey: Survey<'a>,
    pub model: Model,
    pub target: &'a Target,
    pub obligations: Vec<Obligation>,
    /// The header PHIs taken to advance by a constant, or not at all.
    pub steady: Vec<ValueId>,
    /// The invariant minima and maxima that have been modelled exactly.
    pub exact_extremes: Vec<NodeId>,
    /// Whether the expression being translated may hoist loads from arrays that the nest writes.
    pub must_be_affine: bool,
    /// Whether it is a test with a way out that is never taken.
    pub in_check: bool,
    /// A test on data, and the outcome that it is taken to have in this iteration.
    pub assumed: Option<(ValueId, bool)>,
    /// How many tables of row pointers are being traced, one through the other.
    pub open_tables: usize,
    pub guesses: &'a Guesses,
    /// The parameters that scale a counter in a test.
    pub scales: BTreeSet<u32>,
}

#[derive(Clone)]
pub enum Demand {
    /// The condition holds wherever the site runs; decided exactly if it is affine.
    Holds(Cond),
    /// The same, decided on the bounding box, which keeps large constants out of isl.
    HoldsOnBox(Cond),
    /// The loop that the site heads is never entered at one of these points.
    Avoids(Set),
}

#[derive(Clone)]
pub struct Obligation {
    pub site: SiteId,
    pub demand: Demand,
    pub reason: Reason,
}

impl Obligation {
    pub fn is_about_ending(&self) -> bool {
        matches!(self.demand, Demand::Avoids(_))
    }

    /// The site whose instances the demand speaks of.
    pub fn domain_site(&self, graph: &Graph) -> SiteId {
        match (self.is_about_ending(), &graph.sites[self.site].loops[..]) {
            (false, _) => self.site,
            (true, [.., outer, _]) => graph.header(*outer).expect("a loop of the region"),
            (true, _) => Graph::ENTRY,
        }
    }
}

impl<'a> Deref for Walker<'a> {
    type Target = Survey<'a>;
    fn deref(&self) -> &Survey<'a> {
        &self.survey
    }
}

impl DerefMut for Walker<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.survey
    }
}

impl<'a> Walker<'a> {
    pub fn new(survey: Survey<'a>, model: Model, target: &'a Target, guesses: &'a Guesses) -> Self {
        let (obligations, steady, exact_extremes) = Default::default();
        Self {
            survey,
            model,
            obligations,
            steady,
            exact_extremes,
            target,
            must_be_affine: true,
            in_check: false,
            assumed: None,
            open_tables: 0,
            guesses,
            scales: BTreeSet::new(),
        }
    }

    pub fn iteration(&mut self, of: LoopId) -> Poly {
        self.survey.iteration_in(&mut self.model, of)
    }

    /// Runs a translation that may find the code unsupported, in which case it leaves no trace.
    pub fn attempt<T>(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Result<T>> {
        let marks =
            (self.obligations.len(), self.pinned.len(), self.steady.len(), self.multiples.len());
        match translate(self) {
            Err(refusal) if refusal.kind() != refusal::Kind::Unsupported => Err(refusal),
            Err(refusal) => {
                self.obligations.truncate(marks.0);
                self.pinned.truncate(marks.1);
                self.steady.truncate(marks.2);
                self.multiples.truncate(marks.3);
                Ok(Err(refusal))
            }
            translated => Ok(translated),
        }
    }
}
