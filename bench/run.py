#!/usr/bin/env python3
"""Time Orthant against clang, Polly and OpenBLAS.

    bench/run.py                         everything
    bench/run.py textbook                one suite: textbook, corpus or blas
    bench/run.py --no-polly gemm 'jac*'  some kernels, by name or pattern
    bench/run.py product_1024            one size of the comparison with OpenBLAS

The builds of a kernel take turns, and a speed-up is the median of the rounds' own ratios. Polly
counts with the faster of two flag sets. The results go to stdout, results.md and speedups.svg.
The exit status is 1 if a build other than Polly's fails or prints a wrong hash.

A kernel is a program in textbook/ or corpus/ that prints hashes of its results on stdout and
`seconds X` on stderr, and accepts the argument `small`. Binaries are cached in target/bench/bin,
except Orthant's. To pass options to Orthant, set ORTHANT_OPTIONS.
"""

import argparse
import sys
import tempfile
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from harness import builds, chart, table
from harness.measure import Case, Comparison, Result
from harness.process import Failure
from harness.progress import Progress

BLAS = "blas"
PRODUCT_SIZES = [1000, 1001, 1024, 2000, 2048]
SMALL_PRODUCT_SIZES = [100, 101, 128]


def all_suites(small: bool) -> dict[str, list[Case]]:
    suites = {
        suite: [
            Case(source.stem, source, ("small",) if small else ())
            for source in sorted((builds.BENCH / suite).iterdir())
            if source.suffix in builds.COMPILERS
        ]
        for suite in ("textbook", "corpus")
    }
    product = builds.BENCH / BLAS / "product.c"
    sizes = SMALL_PRODUCT_SIZES if small else PRODUCT_SIZES
    return suites | {BLAS: [Case(f"product_{n}", product, (str(n),)) for n in sizes]}


def select(suites: dict[str, list[Case]], patterns: list[str]) -> dict[str, list[Case]]:
    """The cases that a pattern names, by their own name or by their suite's."""
    names = [*suites, *(case.name for cases in suites.values() for case in cases)]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise Failure(f"nothing is called '{pattern}'; choose from {', '.join(names)}")
    wanted = {name for name in names for pattern in patterns if fnmatch(name, pattern)}
    chosen = {
        suite: [case for case in cases if wanted & {suite, case.name}]
        for suite, cases in suites.items()
    }
    return {suite: cases for suite, cases in chosen.items() if cases}


def comparison_for(suite: str, args: argparse.Namespace) -> Comparison:
    # Plain clang is left out of the large products: it takes minutes over them.
    reference, threads = (builds.OPENBLAS, 1) if suite == BLAS else (builds.CLANG, args.threads)
    contenders = [reference]
    if not args.no_polly:
        contenders += builds.polly_builds(parallel=threads > 1)
    if not args.no_orthant:
        contenders.append(builds.orthant_build(args.plugin, parallel=threads > 1))
    return Comparison(contenders, args.runs, threads)


def measure_all(suites: dict[str, list[Case]], args: argparse.Namespace) -> dict[str, list[Result]]:
    progress = Progress(sum(map(len, suites.values())))
    results: dict[str, list[Result]] = {suite: [] for suite in suites}
    with tempfile.TemporaryDirectory() as scratch:
        for suite, cases in suites.items():
            comparison = comparison_for(suite, args)
            for case in cases:
                result = comparison.measure(case, Path(scratch), partial(progress.status, case))
                progress.finish(result)
                results[suite].append(result)
    return results


def write_reports(results: dict[str, list[Result]], args: argparse.Namespace) -> None:
    setup = table.setup(comparison_for(next(iter(results)), args))
    if args.small:
        setup.append("Small inputs: the times mean nothing")
    kernels = {suite: rows for suite, rows in results.items() if suite != BLAS}
    sections = ["\n".join(f"- {line}" for line in setup)]
    for suite, rows in kernels.items():
        sections += [f"## {suite.capitalize()} kernels", table.speedups(rows)]
    if BLAS in results:
        sections += ["## Matrix product", table.products(results[BLAS])]
    report = "\n\n".join(sections)
    print(report)
    (args.out / "results.md").write_text(report + "\n")
    if kernels:
        (args.out / "speedups.svg").write_text(chart.draw(kernels, setup))


def positive(word: str) -> int:
    if (value := int(word)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    plugin, out = builds.TARGET / "release" / "liborthant.so", builds.TARGET / "bench"
    add = parser.add_argument
    add("names", nargs="*", default=["*"], metavar="NAME", help="suites, kernels or patterns")
    add("--runs", type=positive, default=3, help="rounds (default: 3)")
    add("--threads", type=positive, default=1, help="above 1, the parallel builds; not for blas")
    add("--plugin", type=Path, default=plugin, help="default: target/release/liborthant.so")
    add("--no-polly", action="store_true", help="leave Polly out")
    add("--no-orthant", action="store_true", help="leave Orthant out")
    add("--small", action="store_true", help="small inputs, to check the hashes quickly")
    add("--out", type=Path, default=out, metavar="DIR", help="default: target/bench")
    args = parser.parse_intermixed_args()
    if not args.no_orthant and not args.plugin.exists():
        parser.error(f"{args.plugin} does not exist; run `cargo build --release`")
    return args


def main() -> None:
    args = parse_arguments()
    suites = select(all_suites(args.small), args.names)
    args.out.mkdir(parents=True, exist_ok=True)
    results = measure_all(suites, args)
    write_reports(results, args)
    if errors := [error for rows in results.values() for row in rows for error in row.errors()]:
        raise Failure("\n".join(errors))


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
