"""Draws the inputs of a kernel: plain ones, and ones that break what an optimizer assumes."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from math import prod
from random import Random

from .intervals import UnsafeError, require
from .placement import MOST_WORK, Input, Overlap, may_overlap, may_reuse, script_line
from .safety import footprint
from .scalars import Type
from .sparse import ZERO_SHARES, tested_arrays
from .tree import Assign, Clear, Copy, Element, Kernel, Layout, Role, Var, walk


class Kind(Enum):
    PLAIN = auto()  # No overlap, subscripts within their rows, no loop that never runs.
    EDGES = auto()
    TINY = auto()
    EMPTY = auto()
    OVERLAPPING = auto()
    REUSED = auto()  # One block holds an array, and later another of another type.
    OUT_OF_ROW = auto()
    CROWDED = auto()  # Rows run into each other in every order of the pitches.
    SPACED = auto()  # A run-time step is not 1.
    EXTREME = auto()
    AIMED = auto()
    SPARSE = auto()  # For a test on zeros, with room for whole register tiles.


_SIZES: dict[Kind, Sequence[int]] = {
    Kind.PLAIN: range(17, 42),
    Kind.EDGES: (3, 4, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 18, 24, 31, 32, 33),
    Kind.TINY: (1, 1, 2, 2, 3, 4),
    Kind.SPARSE: range(34, 72),
}
_USUAL_SIZES = range(5, 21)
_LARGE_SIZES = range(66, 140)
_USUAL_WORK = 350_000
_ATTEMPTS = 6


def draw_values(
    rng: Random, kernel: Kernel, kind: Kind, scale: float = 1, large: bool = False
) -> dict[str, int]:
    """A value for each parameter. Strides get theirs from `_fit_strides`."""
    values: dict[str, int] = {}
    for parameter in kernel.parameters:
        match parameter.role:
            case Role.SIZE:
                choices = _LARGE_SIZES if large else _SIZES.get(kind, _USUAL_SIZES)
                value = max(round(rng.choice(choices) * scale), 1)
            case Role.STEPS:
                value = rng.randint(1, 2) if kind is Kind.TINY else rng.randint(2, 10)
            case Role.WINDOW:
                value = rng.randint(1 if kind is Kind.TINY else 2, 5)
            case Role.ORIGIN:
                value = rng.choice((0, 1, 5, -7 if parameter.var.type.signed else 7))
            case Role.DIVISOR:
                value = rng.choice((0, -1) if kind is Kind.EMPTY else (1, 2, 3))
            case Role.LIMIT:
                fails = kind not in (Kind.PLAIN, Kind.SPARSE) and not large and rng.random() < 0.4
                value = rng.choice((0, *values.values(), rng.randrange(200))) if fails else 1 << 20
            case Role.VALUE:
                value = rng.choice((1, 3, 5))
            case Role.STRIDE:
                value = 1 << 8
            case Role.SPACING | Role.PITCH:
                value = 1
        values[parameter.var.name] = value
    sizes = _with_role(kernel, Role.SIZE, Role.STEPS, Role.WINDOW)
    if kind is Kind.EMPTY and sizes:
        var = rng.choice(sizes)
        values[var.name] = rng.choice((0, 0, -1, -5, var.type.least)) if var.type.signed else 0
    if kind is Kind.EXTREME:
        for var in _with_role(kernel, Role.ORIGIN):
            span = values[rng.choice(sizes).name] if sizes else 33
            values[var.name] = _near_limit(rng, var.type, span)
    if kind is Kind.SPACED:
        var = rng.choice(_with_role(kernel, Role.SPACING))
        values[var.name] = rng.choice((2, 3) if kernel.fortran else (2, 2, 3, 0, -1))
    _fit_pitches(rng, kernel, values, kind)
    return values


def draw_inputs(rng: Random, kernel: Kernel, large: bool) -> Iterator[tuple[Input, str]]:
    """Safe inputs with their script lines, a plain one first; none if there is no plain one.

    `large` adds inputs that pass the plugin's thresholds on sizes.
    """
    kinds = [Kind.PLAIN, Kind.EDGES, Kind.EDGES, Kind.TINY, Kind.EMPTY]
    kinds += [Kind.REUSED] * 2 * bool(_reusing_pairs(kernel))
    kinds += [Kind.OVERLAPPING] * 3 * bool(_overlapping_pairs(kernel))
    kinds += [Kind.OUT_OF_ROW] * 2 * bool(_flat_strides(kernel))
    kinds += [Kind.PLAIN, *[Kind.CROWDED] * 3] * bool(_with_role(kernel, Role.PITCH))
    kinds += [Kind.SPACED] * 3 * bool(_with_role(kernel, Role.SPACING))
    kinds += [Kind.EXTREME] * 3 * bool(_with_role(kernel, Role.ORIGIN))
    kinds += [Kind.AIMED] * 2 * bool(kernel.aliased)
    enlarged = (
        (Kind.PLAIN, Kind.OVERLAPPING, Kind.REUSED, Kind.CROWDED, Kind.SPACED) if large else ()
    )
    sized = [(kind, False) for kind in kinds] + [(k, True) for k in enlarged if k in kinds]
    tested = tested_arrays(kernel)
    wanted = [(*pair, rng.choice(ZERO_SHARES) if tested else 0) for pair in sized]
    wanted += [(Kind.SPARSE, large, zeros) for zeros in ZERO_SHARES if tested]
    for kind, is_large, zeros in wanted:
        for attempt in range(_ATTEMPTS):
            try:
                scale = 0.75**attempt if is_large or kind in (Kind.PLAIN, Kind.EDGES) else 1
                yield _draw(rng, kernel, kind, scale, is_large, zeros)
                break
            except UnsafeError:
                continue
        else:
            if kind is Kind.PLAIN and not is_large:
                return


def _draw(
    rng: Random, kernel: Kernel, kind: Kind, scale: float, large: bool, zeros: int
) -> tuple[Input, str]:
    values = draw_values(rng, kernel, kind, scale, large)
    _fit_strides(rng, kernel, values, kind)
    overlap = None
    if kind is Kind.OVERLAPPING:
        host, guest = rng.choice(_overlapping_pairs(kernel))
        from_end = rng.random() < 0.4
        shifts = (0, 0, 0, -1, 1) if from_end else (0, 0, 1, 2, 3, rng.randrange(60))
        overlap = Overlap(host, guest, rng.choice(shifts), from_end)
    if kind is Kind.REUSED:
        overlap = Overlap(*rng.choice(_reusing_pairs(kernel)), rng.choice((0, 0, 1, 7)), False)
    input_ = Input(values, rng.randrange(1 << 20), overlap, kind is Kind.AIMED, zeros)
    found = footprint(kernel, values, input_.aimed)
    most_work = MOST_WORK if large or kind is Kind.SPARSE else _USUAL_WORK
    require(found.work <= most_work, "too much work")
    if kind is Kind.PLAIN and not large:
        require(not (found.leaves_row or found.skips_loop), "not plain")
    return input_, script_line(kernel, input_, found)


def _fit_strides(rng: Random, kernel: Kernel, values: dict[str, int], kind: Kind) -> None:
    """Makes each row that has its own parameter long enough; or, for one, too short."""
    strides = _with_role(kernel, Role.STRIDE)
    if not strides:
        return
    needs = dict.fromkeys(strides, 1)
    reach = footprint(kernel, values).subscripts
    for array in kernel.arrays:
        for dimension, row in enumerate(array.rows, 1):
            if isinstance(row, Var) and row in needs and (array.name, dimension) in reach:
                needs[row] = max(needs[row], reach[array.name, dimension].high + 1)
    for var, need in needs.items():
        values[var.name] = need + rng.choice((0, 0, 1, 3))
    if kind is Kind.OUT_OF_ROW:
        var = rng.choice(_flat_strides(kernel))
        need = needs[var]
        short = rng.choice((need - 1, need - 1, need // 2, 1, 0, -need, -(need // 2)))
        values[var.name] = short if var.type.signed else short % (1 << var.type.bits)


def _fit_pitches(rng: Random, kernel: Kernel, values: dict[str, int], kind: Kind) -> None:
    """Nests the pitches in a random order, around the sizes that have none."""
    pitches = [parameter for parameter in kernel.parameters if parameter.role is Role.PITCH]
    if not pitches:
        return
    extents = {var.name: max(values[var.name], 1) for var in _with_role(kernel, Role.SIZE)}
    need = prod(extents[name] for name in extents.keys() - {pitch.extent for pitch in pitches})
    short = rng.choice(pitches) if kind is Kind.CROWDED else None
    for pitch in rng.sample(pitches, len(pitches)):
        choices = (need - 1, need - 1, need // 2, 0, -need) if pitch == short else (need, need + 1)
        values[pitch.var.name] = rng.choice(choices)
        need = max(abs(values[pitch.var.name]), 1) * extents[pitch.extent]


def _near_limit(rng: Random, type_: Type, span: int) -> int:
    """An origin from which `span` steps end at a limit of `type_`, or cross it or the sign bit."""
    starts = [type_.greatest - span - rng.choice((0, 0, 1, 3)), type_.least + rng.choice((0, 1))]
    if not type_.signed:
        starts[1:] = [type_.greatest - span // 2, type_.greatest // 2 - span // 2]
    return rng.choice(starts)


def _with_role(kernel: Kernel, *roles: Role) -> list[Var]:
    return [parameter.var for parameter in kernel.parameters if parameter.role in roles]


def _overlapping_pairs(kernel: Kernel) -> list[tuple[str, str]]:
    """The pairs of arrays that may overlap, and of which at least one is written."""
    targets = [s.target for s in walk(kernel.body) if isinstance(s, Assign | Clear | Copy)]
    written = {target.array for target in targets if isinstance(target, Element)}
    arrays = kernel.passed_arrays
    pairs = [(a.name, b.name) for a in arrays for b in arrays if may_overlap(a, b)]
    return [pair for pair in pairs if written.intersection(pair)]


def _reusing_pairs(kernel: Kernel) -> list[tuple[str, str]]:
    arrays = kernel.passed_arrays
    return [(a.name, b.name) for a in arrays for b in arrays if may_reuse(kernel, a, b)]


def _flat_strides(kernel: Kernel) -> list[Var]:
    """The strides that may be too short: C lets a subscript leave its row only in a flat array."""
    rows = [row for a in kernel.arrays if a.layout is not Layout.ROWS for row in a.rows]
    return [var for var in _with_role(kernel, Role.STRIDE) if var in rows]
