//! Symbolic integers without wrap-around: the one language of subscripts, bounds and guards.

mod cond;
mod convert;
mod interval;
mod poly;
mod print;

pub use cond::Cond;
pub use convert::{bounds, function};
pub use interval::{Interval, Range};
pub use poly::{Atom, Monomial, Poly, gcd};
pub use print::Names;
