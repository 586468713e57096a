"""Checks one batch of our own programs, and tracks down those that fail."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .check import Bench, Fault, Outcome
from .config import Config, batch_config
from .process import HarnessError
from .program import Program, generate
from .reproducer import write_reproducer
from .settings import Settings
from .shrink import shrink
from .surroundings import surroundings_of
from .tally import Tally, optimized_functions

BATCH = 20
_AT_RUN_TIME = (Fault.MISMATCH, Fault.TRAP, Fault.CRASH, Fault.HANG)


def draw_batch(seed: int, numbers: range, wanted: str | None) -> tuple[Config, list[Program]]:
    """Those of the programs `numbers` that have the surrounding `wanted`, and how to build them."""
    config = batch_config(seed, numbers.start // BATCH)
    if wanted == "fortran" and not config.fortran or wanted == "traps" and not config.traps:
        return config, []
    programs = [generate(seed, number, not config.forced, config.fortran) for number in numbers]
    return config, [p for p in programs if not wanted or wanted in _surroundings(p, config)]


def _surroundings(program: Program, config: Config) -> set[str]:
    return surroundings_of(program.kernel) | ({"traps"} if config.traps else set())


def check_batch(settings: Settings, numbers: range, folder: Path) -> Tally:
    """The programs `numbers` share one translation unit and one configuration."""
    config, programs = draw_batch(settings.seed, numbers, settings.surrounding)
    if not programs:
        return Tally()
    bench = Bench(folder, settings.scratch, settings.plugin, settings.compile_seconds)
    return _Batch(settings, bench, config).judge(programs)


class _Batch:
    def __init__(self, settings: Settings, bench: Bench, config: Config) -> None:
        self.settings = settings
        self.bench = bench
        self.config = config
        self.tally = Tally()

    def judge(self, programs: Sequence[Program]) -> Tally:
        """Checks `programs` together, and then in halves until each fault has its program."""
        outcome = self.check(programs)
        if not outcome.fault:
            self.count_passes(programs, outcome)
        elif len(programs) == 1:
            self.report(programs, outcome)
        else:
            passed = self.tally.verdicts["passed"]
            for part in _parts(programs, outcome):
                if not (self.settings.stop_at_first and self.tally.verdicts["failed"]):
                    self.judge(part)
            if self.tally.verdicts["passed"] == passed + len(programs):
                # The fault needs several kernels in one file, or does not show every time.
                self.tally.verdicts["passed"] -= 1
                self.report(programs, outcome)
        return self.tally

    def check(self, programs: Sequence[Program]) -> Outcome:
        if self.settings.sanitize:
            outcome = self.bench.sanitize(programs, self.config)
            if outcome.fault:
                return outcome
        return self.bench.check(programs, self.config)

    def count_passes(self, programs: Sequence[Program], outcome: Outcome) -> None:
        self.tally.verdicts["passed"] += len(programs)
        self.tally.count_remarks(outcome.diagnostics)
        ran = optimized_functions(outcome.trace)
        for program in programs:
            optimized = program.kernel.name in ran
            self.tally.count_run(self.config.forced, optimized)
            self.tally.count_surroundings(_surroundings(program, self.config), optimized)

    def report(self, programs: Sequence[Program], outcome: Outcome) -> None:
        name = programs[0].kernel.name + ("_and_others" if len(programs) > 1 else "")
        if self.is_llvms_own(programs, outcome):
            self.tally.skip(f"{name}: without the plugin too: {outcome}")
            return
        if len(programs) == 1:
            programs, outcome = self.shrunk(programs[0], outcome)
        suffix = Path(self.config.source).suffix
        path = self.settings.out / f"seed{self.settings.seed}_{name}{suffix}"
        write_reproducer(path, programs, self.config, self.settings.plugin, outcome)
        self.tally.fail(f"{path}: {outcome}")

    def is_llvms_own(self, programs: Sequence[Program], outcome: Outcome) -> bool:
        """Whether the same pipeline goes wrong in the same way without the plugin.

        That is mostly harmless: LLVM may fold an `fmuladd` with one rounding or with two.
        """
        if not self.bench.plugin or outcome.fault in (Fault.UNDEFINED, Fault.INTERNAL_ERROR):
            return False
        return outcome.same_fault(replace(self.bench, plugin=None).check(programs, self.config))

    def shrunk(self, program: Program, outcome: Outcome) -> tuple[list[Program], Outcome]:
        def fails(candidate: Program) -> bool:
            nonlocal outcome
            try:
                found = self.check([candidate])
            except HarnessError:
                # No longer C: the safety proof does not look at code that the input never runs.
                return False
            if found.fault != outcome.fault:
                return False
            uninitialized = candidate.kernel.has_uninitialized_array
            suspect = uninitialized and found.fault in _AT_RUN_TIME
            if suspect and self.bench.sanitize([candidate], self.config, ["memory"]).fault:
                return False
            outcome = found
            return True

        program = shrink(program, fails, self.settings.shrink_seconds)
        return [program], outcome


def _parts(programs: Sequence[Program], outcome: Outcome) -> list[Sequence[Program]]:
    """Each program known to differ and then the rest; or else two halves."""
    if not outcome.differing:
        return [programs[: len(programs) // 2], programs[len(programs) // 2 :]]
    parts: list[Sequence[Program]] = [[programs[at]] for at in outcome.differing]
    rest = [program for at, program in enumerate(programs) if at not in outcome.differing]
    return [*parts, rest] if rest else parts
