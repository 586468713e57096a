"""Times several builds of one program in interleaved rounds, and checks their hashes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .builds import OLD, POLLY, Build, compile_program
from .process import Failure, Output, execute


@dataclass(frozen=True)
class Case:
    """A program, its arguments and the flags that it adds to every build: one row of a table."""

    name: str
    source: Path
    arguments: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()

    def binary(self, build: Build, scratch: Path) -> Path:
        return compile_program(self.source, build.with_flags(self.flags), scratch)


@dataclass
class Timing:
    """What one build of a case did in each round."""

    build: Build
    seconds: list[float] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    wrong_hash: bool = False
    failure: str | None = None


@dataclass(frozen=True)
class Result:
    case: Case
    timings: dict[str, Timing]

    def seconds(self, name: str) -> float | None:
        """The median time of a build, if it ran."""
        timing = self.timings.get(name)
        return median(timing.seconds) if timing and not timing.failure else None

    def speedup(self, name: str, over: str) -> float | None:
        """The median of the rounds' own ratios: a machine's pace drifts between rounds."""
        if self.seconds(name) is None or self.seconds(over) is None:
            return None
        pairs = zip(self.timings[over].seconds, self.timings[name].seconds, strict=True)
        return median(slow / fast for slow, fast in pairs)

    def errors(self) -> list[str]:
        """What fails the benchmark. The faults of Polly and the old plugin are only marked."""
        return [
            f"{self.case.name} [{name}]: {timing.failure or 'wrong hash'}"
            for name, timing in self.timings.items()
            if name not in (POLLY, OLD) and (timing.failure or timing.wrong_hash)
        ]


@dataclass(frozen=True)
class Comparison:
    """Builds to hold against each other. The first one gives the expected hash."""

    builds: Sequence[Build]
    runs: int
    threads: int

    def measure(self, case: Case, scratch: Path, status: Callable[[str], None]) -> Result:
        timings = [Timing(build) for build in self.builds]
        for run in range(self.runs):
            for timing in timings:
                if not timing.failure:
                    status(f"{timing.build.name}, round {run + 1} of {self.runs}")
                    self.run_once(case, timing, scratch)
        if reference := timings[0].outputs:
            for timing in timings:
                timing.wrong_hash = any(o.stdout != reference[0].stdout for o in timing.outputs)
        return Result(case, fastest_by_name(timings))

    def run_once(self, case: Case, timing: Timing, scratch: Path) -> None:
        try:
            binary = case.binary(timing.build, scratch)
            output = execute([binary, *case.arguments], self.threads)
            # A small input can take less time than a program prints.
            timing.seconds.append(float(output.field("seconds")) or 1e-6)
            timing.outputs.append(output)
        except Failure as failure:
            timing.failure = str(failure)


def fastest_by_name(timings: Sequence[Timing]) -> dict[str, Timing]:
    def cost(timing: Timing) -> float:
        return float("inf") if timing.failure else median(timing.seconds)

    names = dict.fromkeys(timing.build.name for timing in timings)
    return {name: min((t for t in timings if t.build.name == name), key=cost) for name in names}
