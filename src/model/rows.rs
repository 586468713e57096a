//! Arrays whose rows are reached through a table of pointers, and the memory that they span.

use crate::int::{Interval, Poly};
use crate::isl::Map;
use serde::{Deserialize, Serialize};

/// The pointer to row `r` lies `shift + r * stride` bytes into the table.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Table {
    pub shift: i128,
    pub stride: i128,
}

/// Memory that must share no byte with any other span, if either is written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    /// Addresses; for rows, offsets from each row's pointer.
    pub bytes: Interval,
    pub rows: Option<Rows>,
    pub written: bool,
    /// The original's bounds or its choice of rows depend on these bytes.
    pub steers: bool,
}

/// Consecutive entries of a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entries {
    /// The offset of the first.
    pub first: Poly,
    pub stride: i128,
    pub count: Poly,
}

/// What some entries of a table lead to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rows {
    /// The pointer parameter.
    pub table: u32,
    /// The entries of that table, then those of each table that they point to, and so on.
    pub levels: Vec<Entries>,
    /// The product of their counts.
    pub count: Poly,
    /// From the offsets of an entry to each time at which the original loads it.
    pub loads: Map,
}

/// A 64-bit number that has to be the same in some entries of a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowLength {
    /// The parameters that hold the number and the table.
    pub length: u32,
    pub table: u32,
    /// From the offset of the number to each time at which the original loads it.
    pub loads: Map,
}

impl Span {
    /// The number of separate pieces of memory.
    pub fn pieces(&self) -> Poly {
        self.rows.as_ref().map_or(1.into(), |rows| rows.count.clone())
    }
}

impl Table {
    pub fn row(&self, offset: &Poly) -> Poly {
        (offset.clone() - self.shift).floor(self.stride)
    }

    pub fn offset(&self, row: Poly) -> Poly {
        row * self.stride + self.shift
    }
}
