"""The kernels in sweep/, and a fixed draw of shapes for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from .builds import BENCH
from .cli import matching
from .measure import Case

EXTENTS = sorted(
    {2**power + step for power in range(1, 13) for step in (-1, 0, 1)}
    | {6, 12, 24, 48, 100, 200, 384, 500, 768, 1000, 2000, 3000, 16384, 50000}
)
WINDOWS = [1, 2, 3, 3, 4, 5, 7, 11]
NONZERO_PERCENTS = [100, 100, 90, 50, 10, 1, 0]
# Shapes per kernel and way to call and compile it; twice as many if the data matters.
GROUP = 18
MOST_ELEMENTS = 4_500_000
# The bounds on the guessed nanoseconds of a call, by whether it is the only one.
CALL_NS = {True: (4e5, 2.5e7), False: (0, 1.5e6)}
ALIGNED = ("-falign-functions=64", "-falign-loops=32")


@dataclass(frozen=True)
class Kernel:
    """`extents` names the program's sizes, which are the arguments of the two functions.

    `nanoseconds` is a rough guess at a call without the plugin, and only bounds the shapes.
    """

    name: str
    extents: str
    nanoseconds: Callable[..., float]
    elements: Callable[..., int]
    skips_zeros: bool = False


def matrix_product(name: str, ns: float, skips_zeros: bool = False) -> Kernel:
    return Kernel(
        name,
        "m n p",
        lambda m, n, p: m * p * (n + 4) * ns,
        lambda m, n, p: m * p + p * n + m * n,
        skips_zeros,
    )


def matrix_pass(name: str, ns: float, matrices: int = 1, skips_zeros: bool = False) -> Kernel:
    return Kernel(name, "m n", lambda m, n: m * n * ns, lambda m, n: matrices * m * n, skips_zeros)


KERNELS = [
    matrix_product("product_ijk", 2),
    matrix_product("product_ikj", 0.25),
    matrix_product("product_nt", 1.5),
    matrix_product("product_tn", 0.5),
    matrix_product("product_skip", 0.5, skips_zeros=True),
    matrix_pass("rank1_skip", 0.8, skips_zeros=True),
    matrix_pass("matvec", 1.5),
    matrix_pass("matvec_transposed", 2.5),
    matrix_pass("transpose", 3, matrices=2),
    matrix_pass("column_sums", 2.5),
    matrix_pass("column_recurrence", 10, matrices=2),
    Kernel(
        "convolution",
        "m n window",
        lambda m, n, w: m * n * (w * w + 3),
        lambda m, n, w: 2 * (m + w) * (n + w),
    ),
    Kernel(
        "pooling",
        "m n window",
        lambda m, n, w: m * n * (w * w + 3),
        lambda m, n, w: m * n * (w * w + 1),
    ),
    Kernel(
        "stencil",
        "m n steps",
        lambda m, n, t: 1.5 * t * m * (n + 4),
        lambda m, n, _: 2 * (m + 2) * (n + 2),
    ),
    Kernel("lu", "m n", lambda m, n: 0.25 * m * (n + 30) * min(m, n), lambda m, n: 2 * m * n),
    Kernel("triangular_solve", "m n", lambda m, n: m * (m + 8) * n, lambda m, n: m * m + 2 * m * n),
]


@dataclass(frozen=True)
class Shape:
    kernel: Kernel
    sizes: tuple[int, ...]
    nonzero_percent: int
    once: bool
    fast_math: bool

    def __str__(self) -> str:
        sizes = zip(self.kernel.extents.split(), self.sizes, strict=True)
        words = [self.kernel.name, *(f"{name}={size}" for name, size in sizes)]
        words += [f"nonzero={self.nonzero_percent}%"] * self.kernel.skips_zeros
        return " ".join(words + ["-ffast-math"] * self.fast_math)

    def case(self, calls: int, milliseconds: int = 0) -> Case:
        """At least `calls` calls, and more until `milliseconds` have passed."""
        arguments = map(str, (calls, milliseconds, self.nonzero_percent, *self.sizes))
        flags = (*ALIGNED, "-ffast-math") if self.fast_math else ALIGNED
        return Case(str(self), BENCH / "sweep" / f"{self.kernel.name}.c", tuple(arguments), flags)


def draw_group(kernel: Kernel, once: bool, fast_math: bool) -> Iterator[Shape]:
    rng = Random(f"{kernel.name} {once} {fast_math}")
    least, most = CALL_NS[once]
    drawn: set[Shape] = set()
    while len(drawn) < GROUP * (1 + kernel.skips_zeros):
        pool = [rng.choice(EXTENTS)] if rng.random() < 0.15 else EXTENTS  # Squares are common.
        sizes = tuple(
            rng.choice(WINDOWS if e == "window" else pool) for e in kernel.extents.split()
        )
        percent = rng.choice(NONZERO_PERCENTS) if kernel.skips_zeros else 100
        shape = Shape(kernel, sizes, percent, once, fast_math)
        ns = kernel.nanoseconds(*sizes)
        fits = least <= ns * percent / 100 and ns <= most
        if fits and kernel.elements(*sizes) <= MOST_ELEMENTS and shape not in drawn:
            drawn.add(shape)
            yield shape


def select(patterns: Sequence[str], every: int) -> list[Shape]:
    """One in `every` of the shapes of each kernel that a pattern names."""
    wanted = matching([kernel.name for kernel in KERNELS], patterns)
    shapes: list[Shape] = []
    for kernel in (kernel for kernel in KERNELS if kernel.name in wanted):
        ways = product((False, True), repeat=2)
        shapes += [s for fast, once in ways for s in draw_group(kernel, once, fast)][::every]
    return shapes
