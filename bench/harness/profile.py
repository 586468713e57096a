"""Reads what a program built with the option `profile` prints about the versions of its nests."""

import re
from dataclasses import dataclass, field

NEST = re.compile(r"orthant: (\S+?)(?: \(.*:(\d+)\))?: optimized \d+ in ")
VERSION = re.compile(r"orthant:   (the .+): (\d+) in ([\d.]+) ms for an estimated (\d+) cycles")


@dataclass(frozen=True)
class Version:
    """Both figures are cycles per call."""

    name: str
    estimated: float
    measured: float


@dataclass(frozen=True)
class Nest:
    function: str
    line: str
    versions: list[Version] = field(default_factory=list)


def parse(report: str, ghz: float) -> list[Nest]:
    """The nests with the versions that ran, less those with a time or an estimate of zero."""
    nests: list[Nest] = []
    for line in report.splitlines():
        if found := NEST.match(line):
            nests.append(Nest(found[1], found[2] or "?"))
        elif nests and (found := VERSION.match(line)):
            calls, milliseconds, estimate = map(float, found.groups()[1:])
            if calls and milliseconds and estimate:
                cycles = milliseconds * 1e6 * ghz
                nests[-1].versions.append(Version(found[1], estimate / calls, cycles / calls))
    return nests
