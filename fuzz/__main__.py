"""Fuzzes Orthant against the same compiler without it.

The exit status is 0 if all is well, 1 if a program failed or too few ran optimized, and 2 if the
campaign could not be run.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from .campaign import BATCH, check_batch, draw_batch
from .check import build_drivers
from .config import OPT
from .csmith import check_csmith
from .idioms import check_idioms
from .lanes import check_lanes
from .machine import MACHINES, VARIABLE
from .pool import Check, run_batches
from .process import Command, HarnessError
from .program import source
from .settings import Settings
from .stress import check_stress
from .surroundings import SURROUNDINGS
from .tally import Tally

_TARGET = Path(__file__).resolve().parent.parent / "target"
_CAMPAIGNS: dict[str, tuple[Check, int]] = {
    "loops": (check_batch, BATCH),
    "idioms": (check_idioms, 1),
    "lanes": (check_lanes, 1),
    "csmith": (check_csmith, 1),
    "stress": (check_stress, 1),
}


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive integer")
    return int(text)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    add = parser.add_argument
    add(
        "command",
        nargs="?",
        default="loops",
        choices=[*_CAMPAIGNS, "show"],
        help="loops (the default): our own programs; idioms: whole programs with disguised nests; "
        "lanes: whole programs with irregular loop bodies; "
        "csmith; stress: llvm-stress; show: print the kernels that `loops` would check",
    )
    add("--seed", type=int, default=0, help="decides programs and configurations (default 0)")
    add("--programs", type=_positive, default=200, help="how many to check (default 200)")
    add("--first", type=int, default=0, help="the number of the first program (default 0)")
    add(
        "--with",
        dest="surrounding",
        choices=[*SURROUNDINGS, "traps"],
        help="loops, show: leave out the programs that lack this surrounding",
    )
    add(
        "--machine",
        choices=MACHINES,
        default="native",
        help="neon and sve run under qemu; dispatch builds for baseline x86-64 with that option",
    )
    add("--jobs", type=_positive, default=os.cpu_count() or 1, help="default: one for each core")
    add(
        "--plugin",
        type=Path,
        default=_TARGET / "release/liborthant.so",
        help="default: target/release/liborthant.so",
    )
    add("--no-plugin", action="store_true", help="leave the plugin out, to test the fuzzer")
    add("--sanitize", action="store_true", help="loops: also run under ASan, UBSan and MSan")
    add("--out", type=Path, default=_TARGET / "fuzz", help="for failures (default target/fuzz)")
    add("--stop-at-first", action="store_true", help="stop at the first failure")
    add(
        "--min-ran",
        type=float,
        default=0,
        metavar="SHARE",
        help="fail if a smaller share of the forced programs ran an optimized nest",
    )
    add("--shrink-seconds", type=float, default=30, help="loops: for each failure (default 30)")
    add("--no-shrink", action="store_true", help="loops: only isolate the failing kernel")
    add("--compile-seconds", type=float, default=20, help="a longer compile hangs (default 20)")
    return parser.parse_args()


def _loadable(plugin: Path, folder: Path) -> Path:
    """Fails once, here, for a plugin that would fail on every program."""
    if not plugin.is_file():
        raise HarnessError(f"{plugin} is missing; build it, or pass --plugin or --no-plugin")
    plugin = plugin.resolve()
    Command([OPT, f"-load-pass-plugin={plugin}", "-passes=orthant", "-disable-output"]).must_run(
        folder
    )
    return plugin


def _campaign(arguments: argparse.Namespace, numbers: range, scratch: Path) -> Tally:
    settings = Settings(
        seed=arguments.seed,
        plugin=None if arguments.no_plugin else _loadable(arguments.plugin, scratch),
        out=arguments.out,
        scratch=scratch,
        compile_seconds=arguments.compile_seconds,
        shrink_seconds=0 if arguments.no_shrink else arguments.shrink_seconds,
        sanitize=arguments.sanitize,
        stop_at_first=arguments.stop_at_first,
        surrounding=arguments.surrounding,
    )
    check, size = _CAMPAIGNS[arguments.command]
    if check is check_batch:
        build_drivers(scratch)
    return run_batches(check, settings, _batches(numbers, size), arguments.jobs)


def _batches(numbers: range, size: int) -> list[range]:
    """Batches start at multiples of their size, so that --first keeps a program's configuration."""
    starts = range(numbers.start // size * size, numbers.stop, size)
    return [range(max(at, numbers.start), min(at + size, numbers.stop)) for at in starts]


def main() -> int:
    arguments = _arguments()
    os.environ[VARIABLE] = arguments.machine
    numbers = range(arguments.first, arguments.first + arguments.programs)
    if arguments.command == "show":
        for batch in _batches(numbers, BATCH):
            _, programs = draw_batch(arguments.seed, batch, arguments.surrounding)
            if programs:
                print(source(programs))
        return 0
    started = time.monotonic()
    try:
        with TemporaryDirectory(prefix="orthant-fuzz-") as scratch:
            tally = _campaign(arguments, numbers, Path(scratch))
    except HarnessError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if not arguments.no_plugin:
        print(*tally.summary(), sep="\n")
    if tally.traced["forced"] and tally.share("forced") < arguments.min_ran:
        print(f"FAIL fewer than {arguments.min_ran:.0%} of the forced programs ran optimized")
        tally.verdicts["failed"] += 1
    print(f"{time.monotonic() - started:.0f} s, {tally.verdicts['skipped']} skipped")
    print(f"{tally.verdicts['passed']} passed, {tally.verdicts['failed']} failed")
    return 1 if tally.verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
