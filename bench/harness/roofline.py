"""The least time that this machine needs for a kernel, given that sums keep their order."""

from dataclasses import dataclass

from .builds import BENCH, BINARIES, CLANG, compile_program
from .demands import DEMANDS
from .process import execute


@dataclass(frozen=True)
class Level:
    """A cache, or with no capacity the memory."""

    name: str
    capacity: int
    bandwidth: float


@dataclass(frozen=True)
class Machine:
    """Bytes of results per second, except for `chain`, which counts operations."""

    arithmetic: float
    mixed: float
    integers: float
    divisions: float
    chain: float
    levels: list[Level]


def measure() -> Machine:
    output = execute([compile_program(BENCH / "limits.c", CLANG, BINARIES)]).stdout
    lines = [line.split(maxsplit=3) for line in output.splitlines()]
    levels = [Level(own[3], int(own[1]), float(own[2])) for own in lines if own[0] == "level"]
    return Machine(**{own[0]: float(own[1]) for own in lines if own[0] != "level"}, levels=levels)


def share(kernel: str, seconds: float | None, machine: Machine) -> tuple[float, str] | None:
    """The greatest of the lower bounds over `seconds`, and its name."""
    if not seconds or not (demand := DEMANDS.get(kernel)):
        return None
    level = next(own for own in machine.levels if not 0 < own.capacity < demand.footprint)
    reals = max(
        demand.products / machine.arithmetic, (demand.products + demand.sums) / machine.mixed
    )
    bounds = {
        "arithmetic": demand.element_bytes * max(reals, demand.integers / machine.integers),
        "divider": demand.element_bytes * demand.divisions / machine.divisions,
        "latency": demand.chain / machine.chain,
        level.name: demand.footprint * demand.calls / level.bandwidth,
    }
    name = max(bounds, key=lambda own: bounds[own])
    return bounds[name] / seconds, name
