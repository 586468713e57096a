"""The Markdown report."""

import os
from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from .builds import CLANG, COMPILERS, OLD, OPENBLAS, OPTIMIZE, ORTHANT, POLLY, compiler_version, cpu
from .measure import Comparison, Result
from .roofline import Machine, share

RATIOS = [
    (POLLY, CLANG.name),
    (OLD, CLANG.name),
    (ORTHANT, CLANG.name),
    (ORTHANT, POLLY),
    (ORTHANT, OLD),
]
# The share of its speed with run-time sizes that a kernel should keep with constant ones.
CONSTANT_TARGET = 0.8


def setup(comparison: Comparison) -> list[str]:
    """The machine and the flags, a line for each."""
    lines = [
        f"CPU: {cpu()}; threads: {comparison.threads}; rounds: {comparison.runs}",
        f"All builds: {compiler_version(COMPILERS['.c'][0])}, {' '.join(OPTIMIZE)}",
    ]
    for build in comparison.builds[1:]:
        flags = ["-fpass-plugin=liborthant.so" if "-fpass-plugin" in f else f for f in build.flags]
        label = f"{POLLY} (the faster counts)" if build.name == POLLY else build.name
        lines.append(f"{label}: {' '.join(build.flags if build.name == OLD else flags)}")
    if options := os.environ.get("ORTHANT_OPTIONS"):
        lines.append(f"ORTHANT_OPTIONS: {options}")
    return lines


def mean_speedup(results: Iterable[Result], name: str, over: str) -> float | None:
    """The geometric mean over the cases in which both builds ran."""
    ratios = [ratio for result in results if (ratio := result.speedup(name, over))]
    return geometric_mean(ratios) if ratios else None


def cell(value: float | None, digits: int = 2) -> str:
    return "failed" if value is None else f"{value:.{digits}f}"


def mark(result: Result, name: str) -> str:
    return " (wrong hash)" if result.timings[name].wrong_hash else ""


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A table that lines up as plain text too."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(row: Sequence[str]) -> str:
        numbers = map(str.rjust, row[1:], widths[1:])
        return f"| {' | '.join([row[0].ljust(widths[0]), *numbers])} |"

    return "\n".join(map(line, [header, rule, *rows]))


def against_run_time_sizes(results: Sequence[Result], twins: Sequence[Result]) -> list[str]:
    """A column, with its heading and mean: Orthant's time in `twins` over its time in `results`."""
    seconds = {twin.case.source: twin.seconds(ORTHANT) for twin in twins}
    cells, ratios = [], []
    for result in results:
        run_time, constant = seconds.get(result.case.source), result.seconds(ORTHANT)
        if run_time and constant:
            ratios.append(ratio := run_time / constant)
            cells.append(cell(ratio) + f" (below {CONSTANT_TARGET})" * (ratio < CONSTANT_TARGET))
        else:
            cells.append("")
    if not ratios:
        return []
    return [f"{ORTHANT} vs run-time sizes", *cells, f"**{cell(geometric_mean(ratios))}**"]


def limits(machine: Machine) -> str:
    rows = [
        ["Multiply-adds of doubles", f"{machine.arithmetic / 8e9:.1f} G/s"],
        ["Additions and multiplications of doubles, mixed", f"{machine.mixed / 8e9:.1f} G/s"],
        ["Additions and minima of 32-bit integers", f"{machine.integers / 4e9:.1f} G/s"],
        ["Divisions of doubles", f"{machine.divisions / 8e9:.2f} G/s"],
        ["Multiply-adds that wait for each other", f"{machine.chain / 1e9:.2f} G/s"],
        *([f"Reads from {own.name}", f"{own.bandwidth / 1e9:.0f} GB/s"] for own in machine.levels),
    ]
    return markdown(["Limit of one core", "Rate"], rows)


def bounds(results: Sequence[Result], machine: Machine) -> list[str]:
    """A column, with its heading and mean: the least time over Orthant's, and what sets it."""
    shares = [share(own.case.source.stem, own.seconds(ORTHANT), machine) for own in results]
    known = [own[0] for own in shares if own]
    cells = [f"{own[0]:.0%} of {own[1]}" if own else "" for own in shares]
    return ["Share of the bound", *cells, f"**{geometric_mean(known):.0%}**"] if known else []


def speedups(results: Sequence[Result], twins: Sequence[Result], machine: Machine | None) -> str:
    """`twins` are the same kernels with run-time sizes, if `results` have constant ones."""
    ratios = [pair for pair in RATIOS if set(pair) <= results[0].timings.keys()]
    header = ["Kernel", "clang (s)", *(f"{name} vs {over}" for name, over in ratios)]
    rows = [
        [
            result.case.name,
            cell(result.seconds(CLANG.name), 3) + mark(result, CLANG.name),
            *(cell(result.speedup(name, over)) + mark(result, name) for name, over in ratios),
        ]
        for result in results
    ]
    means = [f"**{cell(mean_speedup(results, name, over))}**" for name, over in ratios]
    rows.append(["**Geometric mean**", "", *means])
    for column in (
        against_run_time_sizes(results, twins),
        bounds(results, machine) if machine else [],
    ):
        for row, extra in zip([header, *rows], column, strict=False):
            row.append(extra)
    return markdown(header, rows)


def products(results: Sequence[Result]) -> str:
    names = list(results[0].timings)
    header = ["Case", *(f"{name} (GFLOP/s)" for name in names)]
    header += [f"{name} vs {OPENBLAS.name}" for name in names[1:]]

    def row(result: Result) -> list[str]:
        def rate(name: str) -> str:
            seconds, outputs = result.seconds(name), result.timings[name].outputs
            flops = seconds and float(outputs[0].field("flops")) / seconds / 1e9
            return cell(flops, 1) + mark(result, name)

        ratios = (cell(result.speedup(name, OPENBLAS.name)) for name in names[1:])
        return [result.case.name, *map(rate, names), *ratios]

    table = markdown(header, [row(result) for result in results])
    if not (outputs := results[0].timings[OPENBLAS.name].outputs):
        return table
    library, core = outputs[0].field("library"), outputs[0].field("core")
    return f"One thread. The {core} kernel ran, from `{library}`.\n\n{table}"
