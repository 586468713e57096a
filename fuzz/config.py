"""The ways to build a program, and the commands for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from .process import Command

CLANG = "clang-22"
OPT = "opt-22"
SOURCE = "program.c"
OPT_REMARKS = ("-pass-remarks=orthant", "-pass-remarks-missed=orthant")
_CLANG_REMARKS = ("-Rpass=orthant", "-Rpass-missed=orthant", "-fno-caret-diagnostics")
_VERIFIED = ("-fverify-intermediate-code", "-fno-crash-diagnostics")
_MODES = {
    "force": 36,
    "force;expand=maximal": 24,
    "force;expand=off": 14,
    "force;parallel": 16,
    "": 10,
}


@dataclass(frozen=True)
class Config:
    """`level` follows the plugin if `mem2reg` is set, and else is the pipeline that holds it."""

    options: tuple[str, ...]
    flags: tuple[str, ...]
    level: str
    mem2reg: bool

    @property
    def forced(self) -> bool:
        return "force" in self.options

    def oracle(self, output: str, extra: Sequence[str] = ()) -> Command:
        """Builds `SOURCE` with no optimization."""
        return Command([CLANG, "-O0", "-w", *self.flags, SOURCE, *extra, "-lm", "-o", output])

    def build(self, plugin: Path | None, output: str, extra: Sequence[str] = ()) -> list[Command]:
        """Builds `SOURCE` through this pipeline; `extra` goes to the command that links."""
        variables = {"ORTHANT_OPTIONS": ";".join(self.options)} if plugin else {}
        clang = [CLANG, "-w", *_VERIFIED, *self.flags]
        link = [*extra, *["-fopenmp"] * ("parallel" in self.options), "-lm", "-o", output]
        if not self.mem2reg:
            load = [f"-fpass-plugin={plugin}", *_CLANG_REMARKS] if plugin else []
            return [Command([*clang, self.level, *load, SOURCE, *link], variables)]
        lower = ["-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"]
        passes = ["-passes=mem2reg,verify"]
        if plugin:
            passes = [f"-load-pass-plugin={plugin}", "-passes=mem2reg,orthant,verify", *OPT_REMARKS]
        return [
            Command([*clang, *lower, SOURCE, "-o", "before.bc"]),
            Command([OPT, *passes, "before.bc", "-o", "after.bc"], variables),
            Command([*clang, self.level, "after.bc", *link]),
        ]

    def start(self, executable: str) -> Command:
        threads = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
        return Command([f"./{executable}"], threads if "parallel" in self.options else {})


def draw_config(rng: Random) -> Config:
    (mode,) = rng.choices(list(_MODES), list(_MODES.values()))
    options = [*mode.split(";"), rng.choice(("", "", "tile=4", "tile=4", "tile=8")), "trace"]
    flags = ["-ffp-contract=on" if rng.random() < 0.2 else "-ffp-contract=off"]
    for flag, probability in (("-march=native", 0.5), ("-fwrapv", 0.12), ("-g", 0.1)):
        if rng.random() < probability:
            flags.append(flag)
    mem2reg = rng.random() < 0.4
    level = rng.choice(("-O0", "-O0", "-O0", "-O2") if mem2reg else ("-O3", "-O3", "-O2"))
    return Config(tuple(filter(None, options)), tuple(flags), level, mem2reg)
