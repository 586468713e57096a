"""Makes a program from a seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from random import Random

from .builder import Builder
from .disguises import DISGUISES
from .fortran import fortran_module
from .fortran_syntax import is_expressible
from .inputs import Kind, draw_inputs, draw_values
from .intervals import UnsafeError
from .placement import Input
from .render import translation_unit
from .shapes import FORTRAN_SHAPES, SHAPES
from .storage import choose_rows
from .surroundings import surrounded
from .tree import Kernel, without_unused

# A shape may seldom be expressible in Fortran.
_ATTEMPTS_PER_SHAPE = 30
# The last program in each run of so many is a disguised nest.
_DISGUISE_PERIOD = 10


@dataclass(frozen=True)
class Program:
    """A kernel with inputs on which it is well defined, and the script line of each."""

    kernel: Kernel
    inputs: tuple[Input, ...]
    lines: tuple[str, ...]


def generate(seed: int, number: int, large: bool, fortran: bool) -> Program:
    """Program `number` of a campaign. `large` adds inputs that should pass size thresholds."""
    rng = Random(f"program {seed} {number}")
    shapes = FORTRAN_SHAPES if fortran else SHAPES
    if (number + 1) % _DISGUISE_PERIOD == 0:
        shapes = DISGUISES
    attempts = count()
    while True:
        if next(attempts) % _ATTEMPTS_PER_SHAPE == 0:
            (shape,) = rng.choices(list(shapes), list(shapes.values()))
        b = Builder(rng, fortran)
        body = shape(b)
        if fortran and not is_expressible(b.kernel("", body)):
            continue
        samples = [draw_values(rng, b.kernel("", body), Kind.PLAIN) for _ in range(4)]
        try:
            choose_rows(b, body, samples)
        except UnsafeError:
            continue
        kernel = without_unused(b.kernel(f"{shape.__name__}_{number}", body))
        if fortran and not is_expressible(kernel):
            continue
        kernel = surrounded(b, kernel)
        if drawn := list(draw_inputs(rng, kernel, large)):
            return Program(kernel, tuple(i for i, _ in drawn), tuple(line for _, line in drawn))


def source(programs: Sequence[Program]) -> str:
    """One file with all kernels, which are of one language, and the function `enter`."""
    kernels = [program.kernel for program in programs]
    return fortran_module(kernels) if kernels[0].fortran else translation_unit(kernels)


def script(programs: Sequence[Program]) -> str:
    """What the driver reads to run all inputs of `programs`."""
    return "".join(f"{at} {line}\n" for at, p in enumerate(programs) for line in p.lines)
