//! Which components are tried together, and how.

use super::levels::{Best, Fusion, LATER, Prefix, Search, WIDE_STRIP};
use crate::cost::Reference;
use crate::isl::Edge;
use crate::model::{ArrayId, CellId};
use crate::plan::{Carry, Hyperplane, Tree};
use crate::refusal::Result;
use std::collections::{BTreeSet, HashMap};

/// A strip of a few rows, which stay cached from one statement to the next.
const NARROW_STRIP: i128 = 8;

impl Search<'_> {
    /// The arrays that a statement gains by sharing with its neighbours.
    fn attractions(
        &self,
        statement: usize,
        fusion: Fusion,
    ) -> impl Iterator<Item = (&CellId, &Reference)> {
        let profile = &self.costs.profiles[statement];
        profile.references.iter().filter(move |(_, reference)| {
            let streams = (0..profile.extents.len())
                .filter(|&dim| reference.subscripts.iter().any(|(factors, _)| factors[dim] != 0));
            let innermost = profile.extents.len().saturating_sub(reference.subscripts.len().max(1))
                ..profile.extents.len();
            match fusion {
                Fusion::None => false,
                _ if self.costs.foldable.contains_key(&reference.array) => true,
                Fusion::Shared => {
                    !innermost.is_empty() && !reference.irregular && streams.eq(innermost)
                }
                Fusion::Contracting => false,
            }
        })
    }

    /// The shortest runs of components that keep together what attracts each other.
    pub(super) fn clusters<'c>(
        &self,
        components: &'c [Vec<usize>],
        fusion: Fusion,
    ) -> Vec<&'c [Vec<usize>]> {
        let arrays = |component: &Vec<usize>| {
            component
                .iter()
                .flat_map(|&each| self.attractions(each, fusion))
                .map(|(_, reference)| reference.array)
                .collect()
        };
        let arrays: Vec<BTreeSet<ArrayId>> = components.iter().map(arrays).collect();
        let (mut clusters, mut start, mut end) = (Vec::new(), 0, 0);
        for (position, own) in arrays.iter().enumerate() {
            end = end
                .max(arrays.iter().rposition(|other| !other.is_disjoint(own)).unwrap_or(0))
                .max(position);
            if end == position {
                clusters.push(&components[start..=end]);
                start = end + 1;
            }
        }
        clusters
    }

    /// Pairs of instances that read or write the same cell of a shared array.
    fn affinity(&self, group: &[usize], fusion: Fusion) -> Vec<Edge> {
        let model = self.costs.model;
        let cells = |position: usize, cell: CellId| {
            model.elements(&model.nodes[cell], model.statements[group[position]].depth())
        };
        let (mut edges, mut latest) = (Vec::new(), HashMap::new());
        for (position, &statement) in group.iter().enumerate() {
            for (&cell, reference) in self.attractions(statement, fusion) {
                let unwritten = group.iter().all(|&each| {
                    self.costs.profiles[each]
                        .references
                        .values()
                        .all(|other| other.array != reference.array || !other.writes)
                });
                match latest.insert(reference.array, (position, cell)) {
                    Some((earlier, theirs)) if earlier != position && unwritten => {
                        let common = model.statements[group[earlier]]
                            .common_depth(&model.statements[statement]);
                        let repeats = common.min(
                            model.statements[statement]
                                .depth()
                                .saturating_sub(reference.subscripts.len()),
                        );
                        let same = cells(earlier, theirs)
                            .apply_range(&cells(position, cell).reverse())
                            .agreeing(repeats)
                            .project_out_all_params();
                        edges.extend([
                            (earlier, position, same.clone()),
                            (position, earlier, same.reverse()),
                        ]);
                    }
                    _ => {}
                }
            }
        }
        edges
    }

    pub(super) fn cluster(
        &mut self,
        cluster: &[Vec<usize>],
        prefix: &Prefix,
        known: &[Hyperplane],
        fusion: Fusion,
    ) -> Result<Tree> {
        let mut group = cluster.concat();
        group.sort_unstable();
        let (fixed, mut best) = (prefix.fixed(), Best::new(prefix));
        let weaker = if fusion == Fusion::Shared { Fusion::Contracting } else { Fusion::None };
        let apart = self.plan(&group, prefix, known, weaker)?;
        let tried = weaker != Fusion::None && self.clusters(cluster, weaker).len() == 1;
        if tried || group.iter().all(|&statement| self.is_complete(&[statement], &fixed)) {
            return Ok(apart);
        }
        let planes = match self.completing(&group, &fixed, known) {
            Some(planes) => Some(planes),
            None => {
                let edges = self.affinity(&group, fusion);
                self.graph.band(&group, &fixed, Some(&|| edges.clone()))?
            }
        };
        if let Some([inner]) = planes
            .as_deref()
            .filter(|planes| self.is_complete(&group, &[&fixed[..], planes].concat()))
        {
            let partly = self.fuse_while_parallel(cluster, prefix, inner)?;
            best.offer(self.costs, partly)?;
        }
        best.offer(self.costs, apart)?;
        if let Some(planes) = planes {
            let planes = self.by_weight(&group, &fixed, &planes);
            let (last, plain) = (planes.len() - 1, vec![1; planes.len()]);
            let mut choices = vec![plain.clone()];
            let ends: &[&[i128]] = match last {
                0 => &[&[NARROW_STRIP], &[WIDE_STRIP]],
                _ => &[
                    &[1, LATER],
                    &[1, WIDE_STRIP],
                    &[NARROW_STRIP, LATER],
                    &[WIDE_STRIP, WIDE_STRIP],
                ],
            };
            choices.extend(ends.iter().map(|end| [&plain[end.len()..], end].concat()));
            self.strips(&group, prefix, &planes, &choices, &mut best)?;
        }
        Ok(best.tree())
    }

    /// Innermost loops over `inner`, each with as many neighbouring components as leave it parallel.
    fn fuse_while_parallel(
        &mut self,
        cluster: &[Vec<usize>],
        prefix: &Prefix,
        inner: &Hyperplane,
    ) -> Result<Tree> {
        let (fixed, level) = (prefix.fixed(), [(inner.clone(), 1)]);
        let mut parts: Vec<Vec<usize>> = Vec::new();
        for component in cluster {
            let mut joined = [&parts.last().cloned().unwrap_or_default()[..], component].concat();
            joined.sort_unstable();
            match parts.last_mut() {
                Some(last) if self.graph.carry(&joined, &fixed, inner)? == Carry::Nothing => {
                    *last = joined
                }
                _ => parts.push(component.clone()),
            }
        }
        let mut loops = Vec::new();
        for part in parts {
            let leaves = self.plan(&part, &prefix.then(&level), &[], Fusion::None)?;
            loops.push(self.wrap(prefix, &level, leaves)?);
        }
        Ok(Tree::sequence(loops))
    }
}
