"""Compares what a whole C program prints with and without the plugin."""

from pathlib import Path

from .check import Fault, Outcome, compile_with, execute
from .config import SOURCE, Config
from .reproducer import comparison, heading, save
from .settings import Settings
from .tally import Tally, has_lanes, optimized_functions

_PLAIN_SECONDS = 1


def check_whole(
    settings: Settings,
    name: str,
    text: str,
    config: Config,
    folder: Path,
    tally: Tally,
    lanes_form: str | None = None,
) -> None:
    """Skips a program that fails or takes long without the plugin.

    With `lanes_form`, only a loop in lanes counts as having run, also under that name.
    """
    (folder / SOURCE).write_text(text)
    config.oracle("expected").must_run(folder)
    expected = config.start_oracle("expected").run(folder, _PLAIN_SECONDS)
    if not expected.ok:
        tally.verdicts["skipped"] += 1
        return

    def attempt(plugin: Path | None) -> Outcome:
        outcome = compile_with(config.build(plugin, "actual"), folder, settings.compile_seconds)
        execute(outcome, config.start("actual"), folder)
        if not outcome.fault and outcome.output != expected.stdout:
            outcome.fault = Fault.MISMATCH
        return outcome

    outcome = attempt(settings.plugin)
    if not outcome.fault:
        tally.verdicts["passed"] += 1
        tally.count_remarks(outcome.diagnostics)
        ran = bool(optimized_functions(outcome.trace))
        if lanes_form:
            ran = ran and has_lanes(outcome.diagnostics)
            tally.count_surroundings([lanes_form], ran)
        tally.count_run(forced=config.forced, ran=ran)
    elif settings.plugin and outcome.same_fault(attempt(None)):
        tally.skip(f"{name}: without the plugin too: {outcome}")
    else:
        path = settings.out / f"{name}.c"
        comment = heading(outcome, comparison(config, settings.plugin), SOURCE, path, "//")
        save(path, comment + text)
        tally.fail(f"{path}: {outcome}")
