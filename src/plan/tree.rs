//! Schedules as trees of loops.

use crate::int::Poly;
use crate::model::{Model, NodeId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;

/// For each statement under a loop, the affine function of its iterators that the loop counts.
pub type Hyperplane = Rc<BTreeMap<usize, Poly>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Tree {
    Leaf(usize),
    Sequence(Vec<Tree>),
    Loop(Rc<Loop>),
}

/// A loop over the values of `floor(plane / tile)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub plane: Hyperplane,
    pub tile: i128,
    pub role: Role,
    pub body: Tree,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Role {
    Outer,
    Threads,
    /// A loop with no loop inside, left to the host's vectorizer.
    Inner(Carry),
    /// The loop that a register tile runs along. Below it are `Jam` and `Lanes`, one or both.
    Run(Rc<Kernel>),
    Jam,
    Lanes,
}

/// What passes from one iteration of an innermost loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Carry {
    Nothing,
    /// Only reductions in scalars, which may be reordered.
    ScalarReduction,
    Reduction,
    Chain,
}

impl Carry {
    /// Whether no dependence through an array crosses iterations.
    pub fn is_parallel(self) -> bool {
        self <= Carry::ScalarReduction
    }
}

/// A register tile: `height` iterations of one loop by `width` of another, as straight-line code.
///
/// It runs wherever the tile is full of `main` instances and holds no others; elsewhere the same
/// loops run one instance at a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub main: Vec<usize>,
    pub height: i128,
    pub width: i128,
    pub lanes: i128,
    /// A few tiles have dependences between their lanes, and must be told from the rest.
    pub checks_lanes: bool,
    /// Each row branches on the one main statement's test on data, which all its lanes share. The
    /// tile runs between two steps at which all rows pass, so it touches only what the nest does.
    pub is_gated: bool,
    pub packs: Vec<Pack>,
    /// The cache tile of the running loop, and how many register tiles fit across a cache tile.
    pub panel: (i128, i128),
}

/// An operand that is computed once into a contiguous panel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    pub statement: usize,
    pub node: NodeId,
    /// It varies along the lanes, not along the jammed rows.
    pub across_lanes: bool,
}

impl Tree {
    pub fn sequence(mut children: Vec<Tree>) -> Self {
        if children.len() == 1 { children.remove(0) } else { Tree::Sequence(children) }
    }

    pub fn nest(plane: &Hyperplane, tile: i128, role: Role, body: Tree) -> Self {
        Tree::Loop(Rc::new(Loop { plane: plane.clone(), tile, role, body }))
    }

    pub fn statements(&self) -> Vec<usize> {
        match self {
            Tree::Leaf(statement) => vec![*statement],
            Tree::Sequence(children) => children.iter().flat_map(Tree::statements).collect(),
            Tree::Loop(level) => level.body.statements(),
        }
    }

    pub fn is_threaded(&self, statement: usize) -> bool {
        let is_on_threads = |level: &&Rc<Loop>| matches!(level.role, Role::Threads);
        self.paths().iter().any(|(own, path)| *own == statement && path.iter().any(is_on_threads))
    }

    pub fn has_loops(&self) -> bool {
        match self {
            Tree::Leaf(_) => false,
            Tree::Sequence(children) => children.iter().any(Tree::has_loops),
            Tree::Loop(_) => true,
        }
    }

    /// Each statement with the loops around it, outermost first.
    pub fn paths(&self) -> Vec<(usize, Vec<&Rc<Loop>>)> {
        match self {
            Tree::Leaf(statement) => vec![(*statement, Vec::new())],
            Tree::Sequence(children) => children.iter().flat_map(Tree::paths).collect(),
            Tree::Loop(level) => {
                let mut paths = level.body.paths();
                paths.iter_mut().for_each(|(_, path)| path.insert(0, level));
                paths
            }
        }
    }

    /// The time of each statement as a vector; vectors are compared lexicographically.
    pub fn times(&self, model: &Model) -> Vec<Vec<Poly>> {
        fn walk(tree: &Tree, prefix: &dyn Fn(usize) -> Vec<Poly>, times: &mut [Vec<Poly>]) {
            match tree {
                Tree::Leaf(statement) => times[*statement] = prefix(*statement),
                Tree::Sequence(children) => {
                    for (position, child) in (0_i128..).zip(children) {
                        walk(
                            child,
                            &|statement| [prefix(statement), vec![position.into()]].concat(),
                            times,
                        );
                    }
                }
                Tree::Loop(level) => {
                    walk(
                        &level.body,
                        &|statement| {
                            [prefix(statement), vec![level.plane[&statement].floor(level.tile)]]
                                .concat()
                        },
                        times,
                    );
                }
            }
        }
        let mut times = vec![Vec::new(); model.statements.len()];
        walk(self, &|_| Vec::new(), &mut times);
        let length = times.iter().map(Vec::len).max().unwrap_or(0);
        times.iter_mut().for_each(|time| time.resize(length, Poly::default()));
        times
    }
}
