"""Writes a failure as a file that says how to repeat it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .check import DRIVER, Outcome
from .config import CLANG, Config
from .machine import machine
from .placement import Input
from .process import Command
from .program import Program, script, source


def heading(
    outcome: Outcome, commands: Iterable[Command], original: str, path: Path, marker: str
) -> str:
    """A comment with the fault and with `commands`, which read `path` in place of `original`."""
    assert outcome.fault
    lines = [f"Fault: {outcome.fault.value}", *outcome.detail.splitlines(), ""]
    lines += ["To repeat it, in this file's folder:"]
    for command in commands:
        words = [path.name if word == original else word for word in command.words]
        lines.append(f"  {replace(command, words=words)}")
    return "".join(f"{marker} {line}".rstrip(" \\") + "\n" for line in lines)


def comparison(config: Config, plugin: Path | None, objects: Sequence[str] = ()) -> list[Command]:
    """The commands that build and run both versions of a whole program."""
    builds = [config.oracle("expected", objects), *config.build(plugin, "actual", objects)]
    return [*builds, config.start_oracle("expected"), config.start("actual")]


def write_reproducer(
    path: Path, programs: Sequence[Program], config: Config, plugin: Path | None, outcome: Outcome
) -> None:
    """Writes the kernels to `path`, and beside it the driver with their inputs.

    The driver is compiled apart, as in the campaign, so that the optimizer sees the same file.
    """
    literals = "".join(f'\n    "{line}\\n"' for line in script(programs).splitlines())
    driver = path.with_name(f"{path.stem}_driver.c")
    stream = '#define SCRIPT fmemopen(inputs, sizeof inputs - 1, "r")'
    save(driver, f"static char inputs[] ={literals};\n{stream}\n\n{DRIVER.read_text()}")
    commands = [
        Command([CLANG, "-O2", "-w", *machine().flags, "-c", driver.name, "-o", "driver.o"]),
        *comparison(config, plugin, ["driver.o"]),
    ]
    marker = "!" if config.fortran else "//"
    parts = [
        heading(outcome, commands, config.source, path, marker),
        *(f"{marker} Input: {_described(i)}\n" for program in programs for i in program.inputs),
        source(programs),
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
    if input_.zeros:
        facts.append(f"{input_.zeros / 1000:.1%} of the tested values are zero")
    if input_.aimed:
        facts.append("w points into d")
    return ", ".join(facts)
