//! The constants of the cost model. Each name ends in its unit.

/// The cost of one operation, on a scalar or on a vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// The cycles that it occupies the arithmetic units.
    pub cycles: f64,
    /// The cycles until its result is there.
    pub latency: f64,
}

const fn work(cycles: f64, latency: f64) -> Work {
    Work { cycles, latency }
}

/// Declares each constant with its value on current x86-64 cores.
macro_rules! costs {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $value:expr,)*) => {
        #[derive(Clone, Debug)]
        pub struct Costs {
            $($(#[$doc])* pub $name: $ty,)*
        }

        impl Default for Costs {
            fn default() -> Self {
                Self { $($name: $value,)* }
            }
        }
    };
}

costs! {
    float_add: Work = work(0.35, 3.0),
    float_multiply: Work = work(0.5, 4.0),
    float_divide: Work = work(4.5, 14.0),
    integer_multiply: Work = work(0.5, 3.0),
    integer_divide: Work = work(4.0, 12.0),
    call: Work = work(30.0, 40.0),
    /// A select, a test on the counters or an index.
    choice: Work = work(0.4, 1.0),
    simple: Work = work(0.3, 1.0),
    /// Instructions per cycle.
    issue_width: f64 = 4.0,

    load_cycles: f64 = 0.5,
    store_cycles: f64 = 1.0,
    store_to_load_cycles: f64 = 4.0,
    /// An access to another row also takes a TLB entry and defeats the prefetcher.
    far_access_cycles: f64 = 1.0,
    /// A vector with a short stride takes up to so many accesses, each with a shuffle.
    interleaved_accesses: f64 = 3.0,
    shuffle_cycles: f64 = 0.5,
    lane_insert_cycles: f64 = 0.3,

    iteration_cycles: f64 = 0.3,
    /// The branches of an instance that cannot do without.
    branch_cycles: f64 = 2.0,
    /// To enter and leave a loop; with vector code, its remainder too.
    loop_entry_cycles: f64 = 8.0,
    vector_loop_entry_cycles: f64 = 25.0,
    /// What is not hidden of the lesser of arithmetic and memory in a plain loop, of both in a
    /// register tile, and of a tile's chain of latencies.
    loop_unhidden_share: f64 = 0.3,
    tile_unhidden_share: f64 = 0.1,
    latency_unhidden_share: f64 = 0.3,

    /// Each row that a register tile walks along takes an address register and a prefetcher.
    tile_streams: f64 = 8.0,
    /// To find out how far a register tile is full, and with panels also what they hold.
    tile_entry_cycles: f64 = 16.0,
    packed_tile_entry_cycles: f64 = 60.0,
    /// To copy one value or one vector into a panel.
    pack_cycles: f64 = 3.0,
    /// To take one accumulator of a tile at an edge to the scratch tile and back.
    edge_cell_cycles: f64 = 3.0,
    /// The accumulators are needed first and last, so a cache miss on one stalls the tile.
    scattered_accumulator_cycles: f64 = 8.0,
    /// What an instance of a partial tile takes beside its arithmetic, and a vector of them in
    /// proportion.
    lone_instance_cycles: f64 = 1.5,
    lone_vector_factor: f64 = 1.5,

    /// To bring a line into each cache when it is prefetched, and when it is not.
    streamed_line_cycles: [f64; 3] = [1.0, 2.0, 6.0],
    scattered_line_cycles: [f64; 3] = [2.0, 8.0, 30.0],
    written_line_factor: f64 = 1.5,
    /// What one loop's data can count on.
    usable_cache_share: f64 = 0.8,
    /// The prefetcher follows so many rows at once, and needs so many bytes of each.
    prefetched_streams: f64 = 24.0,
    prefetch_ramp_bytes: f64 = 256.0,
    /// Page faults and clearing, for a byte of fresh memory. Panels are small, and mostly get
    /// memory that was used before.
    fresh_byte_cycles: f64 = 2.0,
    panel_byte_cycles: f64 = 1.0,

    /// One call each of `malloc` and `free`.
    allocation_cycles: f64 = 300.0,
    /// Each panel's header lies on a page of its own.
    panel_header_cycles: f64 = 50.0,
    /// A test on data that skips a loop, with its share of mispredictions.
    skipped_loop_cycles: f64 = 3.0,

    /// To pass the guard and look up the version for the sizes, and for each step of the guard.
    choice_cycles: f64 = 120.0,
    guard_step_cycles: f64 = 1.0,
    /// To try a test on data at a few places.
    sampling_cycles: f64 = 400.0,
    /// To sort one row among the others in the guard.
    row_check_cycles: f64 = 600.0,
    /// The work that repays one start of the threads.
    threaded_instances: f64 = 100_000.0,
    threaded_speed_factor: f64 = 2.0,
}

impl Costs {
    /// For cores like Arm's Neoverse N1. No hardware has been measured.
    pub fn aarch64() -> Self {
        Self {
            float_add: work(0.5, 2.0),
            float_multiply: work(0.5, 4.0),
            float_divide: work(7.0, 15.0),
            integer_multiply: work(1.0, 4.0),
            integer_divide: work(8.0, 12.0),
            simple: work(0.4, 1.5),
            ..Self::default()
        }
    }
    /// The constants where strides suit the caches and misses overlap. The guard takes the original
    /// loops at these, since a gain that rests on luck with them may be none.
    pub fn at_best(&self) -> Self {
        let scattered_line_cycles = self.streamed_line_cycles.map(|cycles| 1.5 * cycles);
        Self {
            scattered_line_cycles,
            far_access_cycles: self.far_access_cycles / 4.0,
            ..self.clone()
        }
    }
}
