#!/usr/bin/env python3
"""Look for shapes of ordinary kernels that Orthant makes slower than plain clang.

    bench/sweep.py                  all shapes
    bench/sweep.py 'product*' lu    some kernels of sweep/, by name or pattern
    bench/sweep.py --every 10       a tenth of the shapes

Every timing is a fresh process, since a nest remembers which of its versions won. Each shape gets
one round; the worst get more for as long as they stay the worst, and the median of the rounds'
ratios counts. The exit status is 1 if a shape stays below --worst, fails, or prints a wrong hash.
Hashes are not compared under -ffast-math. To pass options to Orthant, set ORTHANT_OPTIONS.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean

from harness import builds, cli, shapes, table
from harness.builds import CLANG, ORTHANT
from harness.measure import Comparison, Result, Timing
from harness.process import Failure
from harness.shapes import Shape

# A single call that is shorter mostly measures page faults, so its shape is called often instead.
SHORTEST_SINGLE_CALL_S = 200e-6
OFTEN_CALLS, OFTEN_MS = 8, 10


@dataclass(frozen=True)
class Trial:
    """A shape, the number of calls that both builds make, and the rounds so far."""

    shape: Shape
    calls: int
    result: Result

    @property
    def rounds(self) -> int:
        return len(self.result.timings[ORTHANT].seconds)

    @property
    def ratio(self) -> float:
        """Orthant's speed over clang's; 0 after a failure."""
        return self.result.speedup(ORTHANT, CLANG.name) or 0


@dataclass(frozen=True)
class Sweep:
    comparison: Comparison
    scratch: Path

    def first_round(self, shape: Shape) -> Trial:
        """Plain clang's run settles the number of calls."""
        plain, ours = map(Timing, self.comparison.builds)
        probe = shape.case(1) if shape.once else shape.case(OFTEN_CALLS, OFTEN_MS)
        probe.binary(ours.build, self.scratch)  # A build that fails ends the sweep.
        self.comparison.run_once(probe, plain, self.scratch)
        if plain.failure:
            raise Failure(f"{shape} [{CLANG.name}]: {plain.failure}")
        if shape.once and plain.seconds[0] < SHORTEST_SINGLE_CALL_S:
            return self.first_round(replace(shape, once=False))
        calls = int(plain.outputs[0].field("calls"))
        trial = Trial(shape, calls, Result(shape.case(calls), {CLANG.name: plain, ORTHANT: ours}))
        self.run(trial, ORTHANT)
        return trial

    def run(self, trial: Trial, *names: str) -> None:
        timings = trial.result.timings
        for name in names:
            self.comparison.run_once(trial.result.case, timings[name], self.scratch)
        hashes = {output.stdout for timing in timings.values() for output in timing.outputs}
        timings[ORTHANT].wrong_hash = len(hashes) > 1 and not trial.shape.fast_math

    def time_worst_again(self, trials: Sequence[Trial], shown: int, worst: float) -> None:
        """Ends when all that are shown, or below `worst`, have had the full number of rounds."""
        while True:
            ranked = enumerate(ranking(trials))
            suspects = [trial for rank, trial in ranked if rank < shown or trial.ratio < worst]
            if not (pending := [t for t in suspects if t.rounds < self.comparison.runs]):
                return
            print(f"timing {len(pending)} again", file=sys.stderr)
            for order in ((ORTHANT, CLANG.name), (CLANG.name, ORTHANT)):
                for trial in pending:
                    if trial.rounds < self.comparison.runs:
                        self.run(trial, *order)


def ranking(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that did not fail, from the worst to the best."""
    return sorted((trial for trial in trials if trial.ratio), key=lambda trial: trial.ratio)


def kernel_table(trials: Sequence[Trial], worst: float) -> str:
    def row(name: str, ratios: Sequence[float]) -> list[str]:
        figures = map(table.cell, (geometric_mean(ratios), min(ratios), max(ratios)))
        return [name, str(len(ratios)), *figures, str(sum(ratio < worst for ratio in ratios))]

    kernels = groupby(trials, lambda trial: trial.shape.kernel.name)
    rows = [row(name, [trial.ratio for trial in group]) for name, group in kernels]
    header = ["Kernel", "Shapes", "Geometric mean", "Worst", "Best", f"Below {worst}"]
    return table.markdown(header, [*rows, row("all", [trial.ratio for trial in trials])])


def shape_table(trials: Sequence[Trial]) -> str:
    def row(trial: Trial) -> list[str]:
        seconds = (trial.result.seconds(name) or 0 for name in (CLANG.name, ORTHANT))
        per_call = (table.cell(1e6 * total / trial.calls, 3) for total in seconds)
        return [str(trial.shape), str(trial.calls), *per_call, table.cell(trial.ratio)]

    header = ["Shape", "Calls", "clang (µs a call)", "Orthant (µs a call)", "Orthant vs clang"]
    return table.markdown(header, [row(trial) for trial in trials])


def parse_arguments() -> argparse.Namespace:
    parser = cli.parser(__doc__, "kernels or patterns")
    add = parser.add_argument
    add("--worst", type=float, default=0.9, help="the least speed over clang's (default: 0.9)")
    add("--runs", type=cli.positive, default=7, help="rounds for the worst shapes (default: 7)")
    add("--show", type=cli.positive, default=20, help="how many of the worst (default: 20)")
    add("--every", type=cli.positive, default=1, metavar="N", help="only one shape in N")
    return parser.parse_intermixed_args()


def main() -> None:
    args = parse_arguments()
    cli.require_plugin(args.plugin)
    chosen = shapes.select(args.names, args.every)
    comparison = Comparison([CLANG, builds.orthant_build(args.plugin, False)], args.runs, 1)
    trials: list[Trial] = []
    with tempfile.TemporaryDirectory() as scratch:
        sweep = Sweep(comparison, Path(scratch))
        for name, group in groupby(chosen, lambda shape: shape.kernel.name):
            print(f"[{len(trials):4}/{len(chosen)}] {name}", file=sys.stderr)
            trials += map(sweep.first_round, group)
        sweep.time_worst_again(trials, args.show, args.worst)
    errors = [error for trial in trials for error in trial.result.errors()]
    if timed := [trial for trial in trials if trial.ratio]:
        setup = "\n".join(f"- {line}" for line in table.setup(comparison))
        worst = shape_table(ranking(timed)[: args.show])
        print(setup, kernel_table(timed, args.worst), worst, sep="\n\n")
    if slow := sum(trial.ratio < args.worst for trial in timed):
        errors.append(f"{slow} of {len(trials)} shapes are below {args.worst}")
    if errors:
        raise Failure("\n".join(errors))


if __name__ == "__main__":
    cli.run(main)
