#!/usr/bin/env python3
"""Time Orthant against clang, Polly and OpenBLAS.

    bench/run.py                         everything
    bench/run.py textbook                one suite: textbook, constant, corpus or blas
    bench/run.py --no-polly gemm 'jac*'  some kernels, by name or pattern
    bench/run.py product_1024            one size of the comparison with OpenBLAS
    bench/run.py 'gemm*'                 gemm and gemm_constant
    bench/run.py --against OLD.so        a second plugin, in the same rounds

The builds of a kernel take turns, and a speed-up is the median of the rounds' own ratios. Polly
counts with the faster of two flag sets. The results go to stdout, results.md and speedups.svg.
The exit status is 1 if a build fails or prints a wrong hash, unless it is Polly's or the old one's.

The suite `constant` has the textbook kernels inlined into main, with sizes that the compiler knows.
If a kernel ran in both suites, the table compares Orthant's two speeds.

With one thread, each kernel gets its share of the bound that this machine sets. harness/demands.py
has what the kernels need at the least, and limits.c measures what the machine gives.

A kernel is a program in textbook/ or corpus/ that prints hashes of its results on stdout and
`seconds X` on stderr, and accepts the argument `small`. Binaries are cached in target/bench/bin,
except Orthant's. To pass options to Orthant, set ORTHANT_OPTIONS.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from harness import builds, chart, cli, roofline, table
from harness.measure import Case, Comparison, Result
from harness.process import Failure
from harness.progress import Progress

TEXTBOOK, CONSTANT, CORPUS, BLAS = "textbook", "constant", "corpus", "blas"
PRODUCT_SIZES = [64, 100, 256, 1000, 1001, 1024, 2000, 2048]
SMALL_PRODUCT_SIZES = [100, 101, 128]
# The other forms run at fewer sizes.
FORM_SIZES, FACTOR_SIZES = [64, 256, 1024], [500, 1200, 2000]
PRECISIONS = {"product": (), "float_product": ("-DSINGLE",)}
TRANSPOSITIONS = {
    "": (),
    "_tn": ("-DTRANSPOSE_A",),
    "_nt": ("-DTRANSPOSE_B",),
    "_tt": ("-DTRANSPOSE_A", "-DTRANSPOSE_B"),
}


def blas_cases(small: bool) -> list[Case]:
    product, factor = (builds.BENCH / BLAS / name for name in ("product.c", "factor.c"))
    forms = [
        (
            name + suffix,
            product,
            (*precision, *flags),
            FORM_SIZES if precision or flags else PRODUCT_SIZES,
        )
        for name, precision in PRECISIONS.items()
        for suffix, flags in TRANSPOSITIONS.items()
    ]
    forms += [("potrf", factor, ("-DCHOLESKY",), FACTOR_SIZES), ("getrf", factor, (), FACTOR_SIZES)]
    return [
        Case(f"{name}_{n}", source, (str(n),), flags)
        for name, source, flags, sizes in forms
        for n in (SMALL_PRODUCT_SIZES if small else sizes)
    ]


def all_suites(small: bool) -> dict[str, list[Case]]:
    textbook, corpus = (
        [
            Case(source.stem, source, ("small",) if small else ())
            for source in sorted((builds.BENCH / suite).iterdir())
            if source.suffix in builds.COMPILERS
        ]
        for suite in (TEXTBOOK, CORPUS)
    )
    flags = ("-DCONSTANT_SIZES", "-DSMALL_SIZES") if small else ("-DCONSTANT_SIZES",)
    constant = [Case(f"{case.name}_constant", case.source, flags=flags) for case in textbook]
    return {TEXTBOOK: textbook, CONSTANT: constant, CORPUS: corpus, BLAS: blas_cases(small)}


def select(suites: dict[str, list[Case]], patterns: list[str]) -> dict[str, list[Case]]:
    """The cases that a pattern names, by their own name or by their suite's."""
    names = [*suites, *(case.name for cases in suites.values() for case in cases)]
    wanted = cli.matching(names, patterns)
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
    if args.against:
        contenders.append(builds.orthant_build(args.against, parallel=threads > 1, name=builds.OLD))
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
    # The limits are those of one core, and the demands those of the full sizes.
    machine = roofline.measure() if kernels and args.threads == 1 and not args.small else None
    if machine:
        sections += ["## Limits of the machine", table.limits(machine)]
    for suite, rows in kernels.items():
        twins = results.get(TEXTBOOK, []) if suite == CONSTANT else []
        sections += [f"## {suite.capitalize()} kernels", table.speedups(rows, twins, machine)]
    if BLAS in results:
        sections += ["## Against OpenBLAS", table.products(results[BLAS])]
    report = "\n\n".join(sections)
    print(report)
    (args.out / "results.md").write_text(report + "\n")
    if kernels:
        (args.out / "speedups.svg").write_text(chart.draw(kernels, setup))


def parse_arguments() -> argparse.Namespace:
    parser = cli.parser(__doc__, "suites, kernels or patterns")
    out = builds.TARGET / "bench"
    add = parser.add_argument
    add("--runs", type=cli.positive, default=3, help="rounds (default: 3)")
    add(
        "--threads", type=cli.positive, default=1, help="above 1, the parallel builds; not for blas"
    )
    add("--against", type=Path, metavar="OLD.so", help="a second plugin to time")
    add("--no-polly", action="store_true", help="leave Polly out")
    add("--no-orthant", action="store_true", help="leave Orthant out")
    add("--small", action="store_true", help="small inputs, to check the hashes quickly")
    add("--out", type=Path, default=out, metavar="DIR", help="default: target/bench")
    args = parser.parse_intermixed_args()
    if not args.no_orthant:
        cli.require_plugin(args.plugin)
    if args.against and not args.against.exists():
        parser.error(f"{args.against} does not exist")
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
    cli.run(main)
