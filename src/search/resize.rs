//! The option `tile`.

use crate::plan::{Kernel, Role, Tree};
use std::rc::Rc;

/// `tree` with every cache tile of one size. Tiles of the same band keep any size legal.
pub fn resized(tree: &Tree, size: i128) -> Tree {
    match tree {
        Tree::Leaf(_) => tree.clone(),
        Tree::Sequence(children) => {
            Tree::Sequence(children.iter().map(|child| resized(child, size)).collect())
        }
        Tree::Loop(level) => {
            let paths = level.body.paths();
            let inner = || paths.iter().flat_map(|(_, path)| path);
            let register_side = |kernel: &Kernel, role: &Role| {
                if matches!(role, Role::Jam) { kernel.height } else { kernel.width }
            };
            let kernel = inner().find_map(|own| {
                if let Role::Run(kernel) = &own.role { Some(kernel) } else { None }
            });
            let side = inner().find(|own| {
                own.plane == level.plane && matches!(own.role, Role::Jam | Role::Lanes)
            });
            let unit =
                kernel.zip(side).map_or(1, |(kernel, side)| register_side(kernel, &side.role));
            let is_register_tile =
                level.tile == unit && !inner().any(|own| own.plane == level.plane && own.tile > 1);
            let (tile, role) = match &level.role {
                Role::Run(kernel) => (
                    level.tile,
                    Role::Run(Rc::new(Kernel {
                        panel: (size, (size + kernel.width - 1) / kernel.width),
                        ..(**kernel).clone()
                    })),
                ),
                role if level.tile == 1 || is_register_tile => (level.tile, role.clone()),
                role => ((size + unit - 1) / unit * unit, role.clone()),
            };
            Tree::nest(&level.plane, tile, role, resized(&level.body, size))
        }
    }
}
