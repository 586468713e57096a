//! The sizes past which a nest is refused. `docs/accepted.md` lists them for users.

pub const DEPTH: usize = 8;
pub const BLOCKS: usize = 256;
pub const INSTRUCTIONS: usize = 5000;
/// The same two for a loop that runs in lanes, with its callees.
pub const LANE_BLOCKS: usize = 512;
pub const LANE_INSTRUCTIONS: usize = 20_000;
pub const STATEMENTS: usize = 96;
/// Parameters that occur in loop bounds, conditions and subscripts.
pub const PARAMETERS: usize = 24;
/// Convex pieces of one iteration domain.
pub const PIECES: usize = 16;
/// Sibling nests that are modelled together.
pub const NESTS: usize = 6;
/// Operations in the new code.
pub const CODE: usize = 20_000;
/// The guard keeps 64-bit parameters below this, so that generated bounds cannot overflow.
pub const PARAMETER_MAGNITUDE: i128 = 1 << 40;
/// What follows from that for iterators; lowering refuses a nest where it does not.
pub const ITERATOR_MAGNITUDE: i128 = 1 << 50;
/// Buffers of constant size go on the stack up to this many bytes per nest.
pub const STACK_BYTES: i128 = 8 << 10;

/// What a frame needs for the guard, the call of the new loops and their spilled counters.
pub const FRAME_BYTES: i128 = 1 << 10;
