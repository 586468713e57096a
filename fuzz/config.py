"""The ways to build a program, and the commands for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from .machine import machine, tool
from .process import Command

CLANG, FLANG, OPT = map(tool, ("clang", "flang", "opt"))
SOURCE = "program.c"
_FORTRAN_SOURCE = "program.f90"
OPT_REMARKS = ("-pass-remarks=orthant", "-pass-remarks-missed=orthant")
_REMARKS = ("-Rpass=orthant", "-Rpass-missed=orthant")
_VERIFIED = ("-fverify-intermediate-code", "-fno-crash-diagnostics")
# With the two calls that every input gets, more than a nest has versions.
_REPEATS = 4
_MODES = {
    "force": 36,
    "force;expand=maximal": 24,
    "force;expand=off": 14,
    "force;parallel": 22,
    "parallel": 4,
}


@dataclass(frozen=True)
class Config:
    """`level` follows the plugin if `mem2reg` is set, and else is the pipeline that holds it.

    With `rotates`, each nest runs its versions in turn from call to call. With `lanes_first`, a
    loop runs in lanes wherever that is legal.
    """

    options: tuple[str, ...]
    flags: tuple[str, ...]
    level: str
    mem2reg: bool
    fortran: bool = False
    traps: bool = False
    rotates: bool = False
    lanes_first: bool = False

    @property
    def forced(self) -> bool:
        return "force" in self.options

    @property
    def source(self) -> str:
        return _FORTRAN_SOURCE if self.fortran else SOURCE

    def oracle(self, output: str, extra: Sequence[str] = ()) -> Command:
        """Builds `source` with no optimization."""
        compiler, flags = FLANG if self.fortran else CLANG, machine().adapted(self.flags)
        return Command([compiler, "-O0", "-w", *flags, self.source, *extra, "-lm", "-o", output])

    def build(self, plugin: Path | None, output: str, extra: Sequence[str] = ()) -> list[Command]:
        """Builds `source` through this pipeline; `extra` goes to the command that links."""
        flags, options = machine().adapted(self.flags), (*self.options, *machine().options)
        variables = {"ORTHANT_OPTIONS": ";".join(options)} if plugin else {}
        if plugin and self.rotates:
            variables["ORTHANT_ROTATE_VERSIONS"] = "1"
        if plugin and self.lanes_first:
            variables["ORTHANT_LANES_FIRST"] = "1"
        clang = [CLANG, "-w", "-fno-caret-diagnostics", *_VERIFIED, *flags]
        link = [*extra, *machine().threads * ("parallel" in self.options), "-lm", "-o", output]
        # The named pass does not dispatch.
        if not self.mem2reg or machine().options:
            level = self.level.replace("-O0", "-O2")
            load = [f"-fpass-plugin={plugin}", *_REMARKS] if plugin else []
            compiler = [FLANG, "-w", *flags] if self.fortran else clang
            return [Command([*compiler, level, *load, self.source, *link], variables)]
        lower = ["-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"]
        passes = ["-passes=mem2reg,verify"]
        if plugin:
            passes = [f"-load-pass-plugin={plugin}", "-passes=mem2reg,orthant,verify", *OPT_REMARKS]
        return [
            Command([*clang, *lower, SOURCE, "-o", "before.bc"]),
            Command([OPT, *passes, "before.bc", "-o", "after.bc"], variables),
            Command([*clang, self.level, "after.bc", *link]),
        ]

    def start_oracle(self, executable: str) -> Command:
        return Command(
            [*machine().emulator, f"./{executable}"], {"FUZZ_TRAPS": "1"} if self.traps else {}
        )

    def start(self, executable: str) -> Command:
        variables = self.start_oracle(executable).variables | {"FUZZ_REPEATS": str(_REPEATS)}
        if "parallel" in self.options:
            variables |= {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
        return Command(self.start_oracle(executable).words, variables)


def draw_config(rng: Random) -> Config:
    """A way to build C, with options that are not the default."""
    (mode,) = rng.choices(list(_MODES), list(_MODES.values()))
    options = [*mode.split(";"), rng.choice(("", "", "tile=4", "tile=4", "tile=8")), "trace"]
    flags = ["-ffp-contract=on" if rng.random() < 0.2 else "-ffp-contract=off"]
    for flag, probability in (("-march=native", 0.5), ("-fwrapv", 0.12), ("-g", 0.1)):
        if rng.random() < probability:
            flags.append(flag)
    mem2reg = rng.random() < 0.6
    level = rng.choice(("-O0", "-O0", "-O0", "-O2") if mem2reg else ("-O3", "-O3", "-O2"))
    return Config(
        tuple(filter(None, options)), tuple(flags), level, mem2reg, rotates=rng.random() < 0.5
    )


def with_lanes(config: Config, number: int) -> Config:
    """Every fifth program or batch has lanes first. That takes no draw, so it changes no program."""
    return replace(config, lanes_first=number % 5 == 3)


def batch_config(seed: int, batch: int) -> Config:
    """Every other batch is built as users build: with default options, in the usual pipeline."""
    rng = Random(f"config {seed} {batch}")
    # By turns, so that a short campaign too rotates versions with and without `force`.
    config = replace(with_lanes(draw_config(rng), batch), rotates=batch % 4 < 2)
    level = rng.choice(("-O3", "-O3", "-O2"))
    if batch % 2 == 0:
        config = replace(config, options=("trace",), level=level, mem2reg=False)
    # flang has no runtime for other machines.
    if rng.random() < 0.12 and not machine().emulator:
        flags = ("-ffp-contract=off", *(f for f in config.flags if f in ("-march=native", "-g")))
        config = replace(config, flags=flags, level=level, mem2reg=False, fortran=True)
    # The driver leaves a trap by a jump, which it cannot do from another thread.
    return replace(config, traps="parallel" not in config.options and rng.random() < 0.4)
