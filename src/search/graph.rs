//! The dependence graph as the search sees it: without parameters, and below some outer loops.

use crate::deps::Dependence;
use crate::int::{Atom, Cond, Poly, function};
use crate::isl::{self, Dim, Edge, Map};
use crate::model::Model;
use crate::plan::{Carry, Hyperplane, independent, linear};
use crate::refusal::Result;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// Of each outer loop, its plane at the two ends of a dependence.
type Ties = Vec<(Poly, Poly)>;

/// The statements, the outer planes, and whether components are to be fused.
type Problem = (Vec<usize>, Vec<Hyperplane>, bool);

/// A smaller constant may be a distance between subscripts.
const LEAST_SIZE: i128 = 32;

struct Link {
    from: usize,
    to: usize,
    /// What it does to an innermost loop that carries it.
    carry: Carry,
    pairs: Map,
}

pub struct Graph {
    depths: Vec<usize>,
    links: Vec<Link>,
    tied: HashMap<(usize, Ties), Option<Map>>,
    carried: HashMap<(usize, Ties, (Poly, Poly)), Option<Map>>,
    bands: HashMap<Problem, Option<Vec<Hyperplane>>>,
}

/// `pairs` with each large constant as an unknown size, which only adds pairs. The scheduler's
/// problem grows with the corners of a bounded set, and its numbers with the bounds.
fn without_sizes(pairs: Map, sizes: &mut Vec<i128>) -> Result<Map> {
    let (from, to) = (pairs.dim(Dim::In)?, pairs.dim(Dim::Out)?);
    let condition = Cond::from_isl(&pairs.move_dims(Dim::Out, 0, Dim::In, 0, from).range())?;
    let is_large = |poly: &&Poly| poly.constant().abs() >= LEAST_SIZE;
    if !condition.polys().iter().any(is_large) {
        return Ok(pairs);
    }
    let near = |sizes: &[i128], poly: &Poly| {
        sizes.iter().position(|size| (poly.constant().abs() - size).abs() < LEAST_SIZE / 4)
    };
    for poly in condition.polys().into_iter().filter(is_large) {
        sizes.extend(near(sizes, poly).is_none().then_some(poly.constant().abs()));
    }
    let general = condition.map(&|poly| match near(sizes, poly).filter(|_| is_large(&poly)) {
        Some(index) => {
            poly.clone() + (Poly::param(index as u32) - sizes[index]) * poly.constant().signum()
        }
        None => poly.clone(),
    });
    let general = general.to_isl(from + to).project_out_all_params().remove_divs();
    Ok(Map::from_range(&general).move_dims(Dim::In, 0, Dim::Out, 0, from))
}

impl Graph {
    /// Dropping the parameters only adds pairs, and makes every later question much cheaper.
    pub fn new(model: &Model, dependences: &[Dependence]) -> Result<Self> {
        let (mut merged, mut sizes) = (BTreeMap::<_, Map>::new(), Vec::new());
        for each in dependences {
            let carry = match (each.commutes, model.arrays[each.array].rank) {
                (true, 0) => Carry::ScalarReduction,
                (true, _) => Carry::Reduction,
                (false, _) => Carry::Chain,
            };
            let pairs =
                without_sizes(each.relation.project_out_all_params().remove_divs(), &mut sizes)?;
            merged
                .entry((each.from, each.to, carry))
                .and_modify(|known| *known = known.union(&pairs))
                .or_insert(pairs);
        }
        let links = merged
            .into_iter()
            .map(|((from, to, carry), pairs)| Link { from, to, carry, pairs: pairs.coalesce() })
            .collect();
        let depths = model.statements.iter().map(|statement| statement.depth()).collect();
        Ok(Self {
            depths,
            links,
            tied: HashMap::new(),
            carried: HashMap::new(),
            bands: HashMap::new(),
        })
    }

    fn ties(&self, link: usize, fixed: &[Hyperplane]) -> Ties {
        let Link { from, to, .. } = &self.links[link];
        let mut ties: Ties =
            fixed.iter().map(|plane| (plane[from].clone(), plane[to].clone())).collect();
        ties.sort();
        ties
    }

    /// The pairs whose two planes are related by `order`.
    fn related(&self, link: usize, (source, sink): &(Poly, Poly), order: &Map) -> Map {
        let time = |statement: usize, plane| function(self.depths[statement], [plane]);
        time(self.links[link].from, source)
            .apply_range(order)
            .apply_range(&time(self.links[link].to, sink).reverse())
    }

    /// The pairs of the link that stay within one iteration of the outer loops.
    fn within(&mut self, link: usize, ties: &[(Poly, Poly)]) -> Result<Option<Map>> {
        let Some((last, others)) = ties.split_last() else {
            return Ok(Some(self.links[link].pairs.clone()));
        };
        let key = (link, ties.to_vec());
        if !self.tied.contains_key(&key) {
            let same = Map::everything(1, 1).agreeing(1);
            let pairs = self
                .within(link, others)?
                .map(|pairs| pairs.intersect(&self.related(link, last, &same)));
            self.tied.insert(key.clone(), non_empty(pairs)?);
        }
        Ok(self.tied[&key].clone())
    }

    fn links_in(&self, group: &[usize]) -> Vec<usize> {
        (0..self.links.len())
            .filter(|&link| {
                group.contains(&self.links[link].from) && group.contains(&self.links[link].to)
            })
            .collect()
    }

    /// The dependences that must keep their direction, with statements by position in `group`.
    fn edges(&mut self, group: &[usize], fixed: &[Hyperplane]) -> Result<Vec<Edge>> {
        let position =
            |statement| group.iter().position(|&own| own == statement).expect("in the group");
        let mut edges = Vec::new();
        for link in self.links_in(group) {
            let Link { from, to, carry, .. } = self.links[link];
            if carry == Carry::Chain {
                edges.extend(
                    self.within(link, &self.ties(link, fixed))?
                        .map(|pairs| (position(from), position(to), pairs)),
                );
            }
        }
        Ok(edges)
    }

    /// The dependences that `plane` carries inside the loops `fixed`.
    fn carried_by(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        plane: &Hyperplane,
    ) -> Result<Vec<(usize, Map)>> {
        let mut carried = Vec::new();
        for link in self.links_in(group) {
            let key = (
                link,
                self.ties(link, fixed),
                self.ties(link, std::slice::from_ref(plane)).remove(0),
            );
            if !self.carried.contains_key(&key) {
                let any = Map::everything(1, 1);
                let apart = any.order_lt(Dim::In, 0, Dim::Out, 0).union(&any.order_lt(
                    Dim::Out,
                    0,
                    Dim::In,
                    0,
                ));
                let pairs = self
                    .within(link, &key.1)?
                    .map(|pairs| pairs.intersect(&self.related(link, &key.2, &apart)));
                self.carried.insert(key.clone(), non_empty(pairs)?);
            }
            carried.extend(self.carried[&key].clone().map(|pairs| (link, pairs)));
        }
        Ok(carried)
    }

    pub fn carry(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        plane: &Hyperplane,
    ) -> Result<Carry> {
        Ok(self
            .carried_by(group, fixed, plane)?
            .iter()
            .map(|(link, _)| self.links[*link].carry)
            .max()
            .unwrap_or(Carry::Nothing))
    }

    /// Whether neighbouring iterations of `plane` depend on each other at only a point or two.
    pub fn carries_at_points(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        plane: &Hyperplane,
    ) -> Result<bool> {
        for (link, pairs) in self.carried_by(group, fixed, plane)? {
            let Link { from, to, .. } = self.links[link];
            let time = |statement: usize| {
                function(
                    self.depths[statement],
                    fixed.iter().chain([plane]).map(|plane| &plane[&statement]),
                )
            };
            let next = self.related(
                link,
                &(plane[&from].clone() + 1, plane[&to].clone()),
                &Map::everything(1, 1).agreeing(1),
            );
            let starts = pairs.intersect(&next).domain().apply(&time(from));
            if starts.is_empty()?
                || crate::cost::width(&starts, fixed.len())?.is_none_or(|width| width > 2)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The strongly connected components, in an order that keeps the dependences and otherwise
    /// the program's.
    pub fn components(&mut self, group: &[usize], fixed: &[Hyperplane]) -> Result<Vec<Vec<usize>>> {
        let size = group.len();
        if size == 1 {
            return Ok(vec![group.to_vec()]);
        }
        let mut reaches: Vec<Vec<bool>> =
            (0..size).map(|a| (0..size).map(|b| a == b).collect()).collect();
        self.edges(group, fixed)?.into_iter().for_each(|(from, to, _)| reaches[from][to] = true);
        for via in 0..size {
            let onward = reaches[via].clone();
            reaches
                .iter_mut()
                .filter(|from| from[via])
                .for_each(|from| from.iter_mut().zip(&onward).for_each(|(own, more)| *own |= more));
        }
        let (mut left, mut components): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
        while let Some(&first) =
            left.iter().find(|&&a| left.iter().all(|&b| !reaches[b][a] || reaches[a][b]))
        {
            components.push(
                left.extract_if(.., |other| reaches[*other][first])
                    .map(|position| group[position])
                    .collect(),
            );
        }
        Ok(components)
    }

    /// The rank of each statement's planes.
    pub fn rank(&self, statement: usize, planes: &[Hyperplane]) -> usize {
        let depth = self.depths[statement];
        independent(
            &planes.iter().map(|plane| linear(&plane[&statement], depth)).collect::<Vec<_>>(),
        )
        .len()
    }

    /// The planes that tell apart instances which `fixed` and the planes before them do not.
    pub fn useful(
        &self,
        group: &[usize],
        fixed: &[Hyperplane],
        planes: &[Hyperplane],
    ) -> Vec<Hyperplane> {
        let mut all = fixed.to_vec();
        for plane in planes {
            let more = [&all[..], std::slice::from_ref(plane)].concat();
            if group
                .iter()
                .any(|&statement| self.rank(statement, &more) > self.rank(statement, &all))
            {
                all = more;
            }
        }
        all.split_off(fixed.len())
    }

    /// Permutable planes for `group`. To fuse components, `affinity` says which instances belong together.
    pub fn band(
        &mut self,
        group: &[usize],
        fixed: &[Hyperplane],
        affinity: Option<&dyn Fn() -> Vec<Edge>>,
    ) -> Result<Option<Vec<Hyperplane>>> {
        let restricted = |plane: &Hyperplane| {
            Rc::new(group.iter().map(|statement| (*statement, plane[statement].clone())).collect())
        };
        let mut key = (
            group.to_vec(),
            fixed.iter().map(restricted).collect::<Vec<Hyperplane>>(),
            affinity.is_some(),
        );
        key.1.sort();
        if !self.bands.contains_key(&key) {
            let validity = self.edges(group, fixed)?;
            let mut proximity = Vec::new();
            if let Some(affinity) = affinity {
                let components = self.components(group, fixed)?;
                let component = |position: usize| {
                    components.iter().position(|each| each.contains(&group[position]))
                };
                proximity = validity
                    .iter()
                    .filter(|(from, to, _)| component(*from) != component(*to))
                    .cloned()
                    .chain(affinity())
                    .collect();
            }
            let depths: Vec<_> = group.iter().map(|&statement| self.depths[statement]).collect();
            let found = isl::outermost_band(&depths, &validity, &proximity)?.unwrap_or_default();
            let columns = found.iter().map(Poly::all_from_isl).collect::<Result<Vec<_>>>()?;
            let is_linear = |poly: &Poly| !poly.mentions(&|atom| !matches!(atom, Atom::Iter(_)));
            let count = columns
                .first()
                .filter(|_| columns.iter().flatten().all(is_linear))
                .map_or(0, Vec::len);
            let planes: Vec<Hyperplane> = (0..count)
                .map(|k| {
                    Rc::new(
                        group
                            .iter()
                            .copied()
                            .zip(columns.iter().map(|own| own[k].clone()))
                            .collect(),
                    )
                })
                .collect();
            let planes = self.useful(group, fixed, &planes);
            log::debug!(
                "band for {group:?} under {} planes: {:?}",
                fixed.len(),
                planes
                    .iter()
                    .map(|plane| plane.values().map(|poly| poly.to_string()).collect::<Vec<_>>())
                    .collect::<Vec<_>>()
            );
            self.bands.insert(key.clone(), (!planes.is_empty()).then_some(planes));
        }
        Ok(self.bands[&key].clone())
    }
}

fn non_empty(pairs: Option<Map>) -> Result<Option<Map>> {
    Ok(match pairs {
        Some(pairs) if !pairs.is_empty()? => Some(pairs),
        _ => None,
    })
}
