"""Feeds the plugin llvm-stress's random IR, which is compiled and verified but never run."""

from pathlib import Path
from random import Random

from .check import compile_with
from .config import OPT, OPT_REMARKS
from .machine import tool
from .process import Command
from .reproducer import heading, save
from .settings import Settings
from .tally import Tally

_SOURCE = "stress.ll"
_PREPARATIONS = ("", "mem2reg,", "sroa,loop-simplify,lcssa,")


def check_stress(settings: Settings, numbers: range, folder: Path) -> Tally:
    tally = Tally()
    for number in numbers:
        _check(settings, Random(f"stress {settings.seed} {number}"), folder, tally)
    return tally


def _check(settings: Settings, rng: Random, folder: Path, tally: Tally) -> None:
    seed, size = rng.randrange(1 << 31), rng.choice((20, 50, 100, 300))
    preparation = rng.choice(_PREPARATIONS)
    module = (
        Command([tool("llvm-stress"), f"-seed={seed}", f"-size={size}"]).must_run(folder).stdout
    )
    (folder / _SOURCE).write_text(module)

    def opt(plugin: Path | None) -> list[Command]:
        load = [f"-load-pass-plugin={plugin}", *OPT_REMARKS] if plugin else []
        passes = f"-passes={preparation}{'orthant<force>,' if plugin else ''}verify"
        return [Command([OPT, *load, passes, "-disable-output", _SOURCE])]

    outcome = compile_with(opt(settings.plugin), folder, settings.compile_seconds)
    if not outcome.fault:
        tally.verdicts["passed"] += 1
        tally.count_remarks(outcome.diagnostics)
    elif settings.plugin and outcome.same_fault(
        compile_with(opt(None), folder, settings.compile_seconds)
    ):
        tally.skip(f"llvm-stress {seed}: without the plugin too: {outcome}")
    else:
        path = settings.out / f"stress_{seed}.ll"
        save(path, heading(outcome, opt(settings.plugin), _SOURCE, path, ";") + module)
        tally.fail(f"{path}: {outcome}")
