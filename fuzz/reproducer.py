"""Writes a failure as one file that says how to repeat it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .check import DRIVER, Outcome
from .config import SOURCE, Config
from .placement import Input
from .process import Command
from .program import Program, script
from .render import translation_unit


def heading(
    outcome: Outcome, commands: Iterable[Command], source: str, path: Path, marker: str
) -> str:
    """A comment with the fault and with `commands`, which read `path` in place of `source`."""
    assert outcome.fault
    lines = [f"Fault: {outcome.fault.value}", *outcome.detail.splitlines(), ""]
    lines += ["To repeat it, in this file's folder:"]
    for command in commands:
        words = [path.name if word == source else word for word in command.words]
        lines.append(f"  {replace(command, words=words)}")
    return "".join(f"{marker} {line}".rstrip(" \\") + "\n" for line in lines)


def comparison(config: Config, plugin: Path | None) -> list[Command]:
    """The commands that build and run both versions of a whole program."""
    builds = [config.oracle("expected"), *config.build(plugin, "actual")]
    return [*builds, Command(["./expected"]), config.start("actual")]


def write_reproducer(
    path: Path, programs: Sequence[Program], config: Config, plugin: Path | None, outcome: Outcome
) -> None:
    """The kernels come first; the driver follows, shielded from all optimization."""
    literals = "".join(f'\n    "{line}\\n"' for line in script(programs).splitlines())
    parts = [
        heading(outcome, comparison(config, plugin), SOURCE, path, "//"),
        *(f"// Input: {_described(i)}\n" for program in programs for i in program.inputs),
        translation_unit([program.kernel for program in programs]),
        f"static char inputs[] ={literals};\n",
        '#define SCRIPT fmemopen(inputs, sizeof inputs - 1, "r")\n\n',
        DRIVER.read_text(),
    ]
    save(path, "".join(parts))


def save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _described(input_: Input) -> str:
    facts = [f"{name} = {value}" for name, value in input_.values.items()]
    if overlap := input_.overlap:
        if overlap.from_end:
            host = f"the last element used of {overlap.host}"
            facts.append(f"the first element used of {overlap.guest} is {host} + {overlap.shift}")
        else:
            facts.append(f"{overlap.guest} = {overlap.host} + {overlap.shift}")
    if input_.aimed:
        facts.append("w points into d")
    return ", ".join(facts)
