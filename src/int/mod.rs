//! Symbolic integers without wrap-around: the one language of subscripts, bounds and guards.

mod ast;
mod cond;
mod convert;
mod division;
mod interval;
mod parse;
mod poly;
mod print;

pub use ast::{Ast, Instances, generate};
pub use cond::Cond;
pub use convert::{bounds, function, tight_bounds};
pub use division::{divide, leading};
pub use interval::{Interval, Range, apart};
pub use poly::{Atom, Monomial, Poly, gcd};
pub use print::Names;
