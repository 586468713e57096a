//! The functions of the C library and of the OpenMP runtime that new code may call.

use crate::llvm::{Builder, Type, Value};
use orthant_core::options::Options;

/// A signature has a letter for the result and one for each parameter: `v`oid, `i`nt, `w`ord or
/// `p`ointer. A dot stands for further arguments.
#[derive(Clone, Copy)]
pub struct Routine {
    pub name: &'static str,
    signature: &'static str,
    /// Default options call it, so a program has to link without it.
    optional: bool,
}

const fn optional(name: &'static str, signature: &'static str) -> Routine {
    Routine { name, signature, optional: true }
}

const fn required(name: &'static str, signature: &'static str) -> Routine {
    Routine { name, signature, optional: false }
}

pub const MALLOC: Routine = optional("malloc", "pw");
pub const FREE: Routine = optional("free", "vp");
pub const GETPID: Routine = optional("getpid", "i");
pub const WRITE: Routine = required("write", "wipw");
pub const DPRINTF: Routine = required("dprintf", "iip.");
pub const ABORT: Routine = required("abort", "v");
pub const TIMESPEC_GET: Routine = required("timespec_get", "ipi");
pub const GOMP_PARALLEL: Routine = required("GOMP_parallel", "vppii");
pub const MAX_THREADS: Routine = required("omp_get_max_threads", "i");
pub const THREAD_NUMBER: Routine = required("omp_get_thread_num", "i");
pub const TEAM_SIZE: Routine = required("omp_get_num_threads", "i");

impl Routine {
    fn signature(self, builder: &Builder) -> Type {
        let ty = |letter| match letter {
            'v' => builder.void(),
            'i' => builder.int(32),
            'w' => builder.int(64),
            _ => builder.pointer(),
        };
        let types: Vec<_> = self.signature.trim_end_matches('.').chars().map(ty).collect();
        builder.signature(types[0], &types[1..], self.signature.ends_with('.'))
    }

    /// False where the module of `function` has a variable or a function of its own by this name.
    pub fn is_reachable_from(self, function: Value) -> bool {
        !function.is_name_taken(self.name, self.signature(&Builder::new(function)))
    }

    /// An optional one is null in a program that lacks it.
    pub fn declare(self, builder: &Builder) -> Value {
        assert!(self.is_reachable_from(builder.function), "'{}' is the user's", self.name);
        builder.declare(self.name, self.signature(builder), self.optional)
    }
}

/// The function that gives the address of errno.
pub fn errno_locator(function: Value) -> Option<Routine> {
    let known = [
        ("android", "__errno"),
        ("linux", "__errno_location"),
        ("apple", "__error"),
        ("freebsd", "__error"),
    ];
    let triple = function.target_triple();
    let (_, name) = known.into_iter().find(|(system, _)| triple.contains(system))?;
    Some(optional(name, "p")).filter(|locator| locator.is_reachable_from(function))
}

/// What the options make the new code call.
pub fn needed_by(options: &Options) -> impl Iterator<Item = Routine> {
    let needs: [(bool, &[Routine]); 4] = [
        (options.trace, &[WRITE]),
        (options.profile, &[TIMESPEC_GET, DPRINTF]),
        (options.self_check, &[MALLOC, FREE, DPRINTF, ABORT]),
        (options.parallel, &[GOMP_PARALLEL, MAX_THREADS, THREAD_NUMBER, TEAM_SIZE]),
    ];
    needs.into_iter().filter(|(wanted, _)| *wanted).flat_map(|(_, all)| all.iter().copied())
}
