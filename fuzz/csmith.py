"""Compares the checksums of csmith's programs with and without the plugin."""

from dataclasses import replace
from pathlib import Path
from random import Random

from .config import draw_config, with_lanes
from .process import Command
from .settings import Settings
from .tally import Tally
from .whole import check_whole

# Small programs, without the constructs that keep a loop from being modelled at all.
_FLAGS = (
    *("--concise", "--no-argc", "--no-volatiles", "--no-jumps", "--no-bitfields", "--no-unions"),
    *("--no-packed-struct", "--max-funcs", "3", "--max-expr-complexity", "3"),
    *("--max-block-size", "3", "--max-block-depth", "4", "--max-pointer-depth", "1"),
    *("--max-array-len-per-dim", "20", "--max-struct-fields", "3"),
)
# Percentages at which each kind of statement ends; those at 0 never occur.
_STATEMENTS = (
    "[statement_prob,statement_ifelse_prob=10,statement_for_prob=35,statement_return_prob=36,"
    "statement_continue_prob=38,statement_break_prob=39,statement_goto_prob=0,"
    "statement_arrayop_prob=62,statement_assign_prob=100,statement_block_prob=0]\n"
)
_HEADERS = "-I/usr/include/csmith"


def check_csmith(settings: Settings, numbers: range, folder: Path) -> Tally:
    tally = Tally()
    (folder / "statements").write_text(_STATEMENTS)
    for number in numbers:
        _check(settings, Random(f"csmith {settings.seed} {number}"), folder, tally)
    return tally


def _check(settings: Settings, rng: Random, folder: Path, tally: Tally) -> None:
    seed = rng.randrange(1 << 32)
    config = with_lanes(draw_config(rng), seed)
    options = config.options if config.forced else ("force", *config.options)
    # csmith's loops have small constant bounds, so unrolling would leave few of them.
    flags = (*config.flags, "-fno-unroll-loops", _HEADERS)
    config = replace(config, options=options, flags=flags)
    if config.mem2reg and rng.random() < 0.7:
        # Until they are inlined, the calls to csmith's safe arithmetic stop most nests.
        config = replace(config, mem2reg=False, level="-O2")
    words = ["csmith", "--seed", str(seed), *_FLAGS, "--probability-configuration", "statements"]
    generated = Command(words).run(folder, 10)
    if not generated.ok:
        tally.verdicts["skipped"] += 1
        return
    check_whole(settings, f"csmith_{seed}", generated.stdout, config, folder, tally)
