#!/usr/bin/env python3
"""Time each version of a nest against its estimate, on the kernels and shapes of sweep.py.

    bench/calibrate.py                        one shape in five of every kernel
    bench/calibrate.py 'product*' --every 1   all shapes of some kernels

The kernels are built with `profile` and ORTHANT_ROTATE_VERSIONS=1, so a nest runs its versions in
turn. A misjudgement is the time of the version with the least estimate over that of the fastest.
To pass further options to Orthant, set ORTHANT_OPTIONS.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean, median

from harness import builds, cli, profile, shapes, table
from harness.process import Failure, execute
from harness.profile import Nest, Version
from harness.shapes import Shape

# Four calls of each version, if a nest has the most that it can.
CALLS, MILLISECONDS = 20, 20


@dataclass(frozen=True)
class Sample:
    shape: Shape
    nest: Nest

    @property
    def chosen(self) -> Version:
        return min(self.nest.versions, key=lambda version: version.estimated)

    @property
    def fastest(self) -> Version:
        return min(self.nest.versions, key=lambda version: version.measured)

    @property
    def misjudgement(self) -> float:
        return self.chosen.measured / self.fastest.measured


def rotating_build(plugin: Path) -> builds.Build:
    options = ";".join(filter(None, [os.environ.get("ORTHANT_OPTIONS"), "profile"]))
    build = builds.orthant_build(plugin, parallel=False).with_flags(("-gline-tables-only",))
    variables = ("ORTHANT_OPTIONS", options), ("ORTHANT_ROTATE_VERSIONS", "1")
    return replace(build, variables=variables)


def measure_ghz(scratch: Path) -> float:
    binary = builds.compile_program(builds.BENCH / "frequency.c", builds.CLANG, scratch)
    return float(execute([binary]).stdout)


def sample(shape: Shape, build: builds.Build, ghz: float, scratch: Path) -> list[Sample]:
    case = shape.case(CALLS, MILLISECONDS)
    try:
        report = execute([case.binary(build, scratch), *case.arguments]).stderr
    except Failure as failure:
        raise Failure(f"{shape}: {failure}") from None
    nests = profile.parse(report, ghz)
    return [Sample(shape, nest) for nest in nests if nest.function == "kernel" and nest.versions]


def misjudgement_table(samples: Sequence[Sample]) -> str:
    def rows(sample: Sample) -> Iterator[list[str]]:
        yield [f"{sample.shape}, line {sample.nest.line}", "", "", table.cell(sample.misjudgement)]
        notes = {sample.fastest: "fastest", sample.chosen: "chosen"}
        for version in sample.nest.versions:
            cycles = (f"{figure:,.0f}" for figure in (version.estimated, version.measured))
            yield [f"  {version.name}", *cycles, notes.get(version, "")]

    header = ["Shape and version", "Estimated cycles", "Measured cycles", "Misjudgement"]
    return table.markdown(header, [row for sample in samples for row in rows(sample)])


def version_table(samples: Sequence[Sample]) -> str:
    """Measured over estimated cycles. Sparse data is kept apart: no estimate can know of it."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for sample in samples:
        nest = f"{sample.shape.kernel.name}:{sample.nest.line}"
        nest += " (sparse)" * (sample.shape.nonzero_percent < 100)
        for version in sample.nest.versions:
            ratios[f"{nest}, {version.name}"].append(version.measured / version.estimated)
    rows = [
        [name, str(len(values)), *map(table.cell, (median(values), min(values), max(values)))]
        for name, values in sorted(ratios.items())
    ]
    header = ["Nest and version", "Shapes", "Median measured / estimated", "Least", "Greatest"]
    return table.markdown(header, rows)


def report(samples: Sequence[Sample], ghz: float, shown: int) -> str:
    wrong = sorted((s for s in samples if s.misjudgement > 1), key=lambda s: -s.misjudgement)
    mean = geometric_mean(sample.misjudgement for sample in samples)
    summary = (
        f"- CPU: {builds.cpu()}, at {ghz:.2f} GHz\n"
        f"- Misjudged: {len(wrong)} of {len(samples)}; geometric mean over all: {mean:.2f}"
    )
    return "\n\n".join([summary, misjudgement_table(wrong[:shown]), version_table(samples)])


def parse_arguments() -> argparse.Namespace:
    parser = cli.parser(__doc__, "kernels or patterns")
    add = parser.add_argument
    add("--every", type=cli.positive, default=5, metavar="N", help="one shape in N (default: 5)")
    add("--show", type=cli.positive, default=15, help="how many of the worst (default: 15)")
    add("--ghz", type=float, help="the clock frequency (default: measured)")
    args = parser.parse_intermixed_args()
    if args.ghz is not None and not args.ghz > 0:
        parser.error("--ghz must be positive")
    return args


def main() -> None:
    args = parse_arguments()
    cli.require_plugin(args.plugin)
    chosen, build = shapes.select(args.names, args.every), rotating_build(args.plugin)
    samples: list[Sample] = []
    with tempfile.TemporaryDirectory() as scratch:
        ghz = args.ghz or measure_ghz(Path(scratch))
        for name, group in groupby(chosen, lambda shape: shape.kernel.name):
            found = [each for shape in group for each in sample(shape, build, ghz, Path(scratch))]
            print(f"{name}: {len(found)} samples", file=sys.stderr)
            samples += found
    if not samples:
        raise Failure("no nest reported an estimate for a version")
    print(report(samples, ghz, args.show))


if __name__ == "__main__":
    cli.run(main)
