//! Orthant's core: everything between the lifted function and the code to emit.
#![deny(unsafe_code)]

/// Declares index types for vectors of one element type each.
macro_rules! typed_index {
    ($($name:ident => $element:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("fewer than 2^32 elements"))
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.index()
            }
        }

        impl std::ops::Index<$name> for Vec<$element> {
            type Output = $element;
            fn index(&self, id: $name) -> &$element {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Vec<$element> {
            fn index_mut(&mut self, id: $name) -> &mut $element {
                &mut self[id.index()]
            }
        }
    )*};
}

pub mod build;
pub mod cost;
pub mod deps;
pub mod driver;
pub mod int;
pub mod ir;
pub mod isl;
pub mod lanes;
pub mod limits;
pub mod lower;
pub mod model;
pub mod options;
pub mod plan;
pub mod refusal;
pub mod replay;
pub mod report;
pub mod search;
pub mod storage;
pub mod target;
pub mod verify;
