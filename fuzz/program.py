"""Makes a program from a seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from .builder import Builder
from .inputs import Kind, draw_inputs, draw_values
from .intervals import UnsafeError
from .placement import Input
from .shapes import SHAPES
from .storage import choose_rows
from .tree import Kernel, without_unused


@dataclass(frozen=True)
class Program:
    """A kernel with inputs on which it is well defined, and the script line of each."""

    kernel: Kernel
    inputs: tuple[Input, ...]
    lines: tuple[str, ...]


def generate(seed: int, number: int, large: bool = False) -> Program:
    """Program `number` of a campaign. `large` adds an input that should pass size thresholds."""
    rng = Random(f"program {seed} {number}")
    (shape,) = rng.choices(list(SHAPES), list(SHAPES.values()))
    while True:
        b = Builder(rng)
        body = shape(b)
        samples = [draw_values(rng, b.kernel("", body), Kind.PLAIN) for _ in range(4)]
        try:
            choose_rows(b, body, samples)
        except UnsafeError:
            continue
        kernel = without_unused(b.kernel(f"{shape.__name__}_{number}", body))
        if drawn := list(draw_inputs(rng, kernel, large)):
            return Program(kernel, tuple(i for i, _ in drawn), tuple(line for _, line in drawn))


def script(programs: Sequence[Program]) -> str:
    """What the driver reads to run all inputs of `programs`."""
    return "".join(f"{at} {line}\n" for at, p in enumerate(programs) for line in p.lines)
