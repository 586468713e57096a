"""Gives the arrays of a finished body row lengths that its subscripts fit."""

from dataclasses import replace

from .builder import Builder
from .safety import footprint
from .tree import Array, Block, Const, Expr, Role

_FIXED_ROW = 48


def choose_rows(b: Builder, body: Block, samples: list[dict[str, int]]) -> None:
    """A row is as long as a size that fits it in all `samples`, a constant, or a new parameter."""
    kernel = b.kernel("", body)
    reaches = [footprint(kernel, values).subscripts for values in samples]
    sizes = [size for size in b.known_sizes() if size != b.aliased]

    def row(names: list[str], dimension: int) -> Expr:
        keys = [(name, dimension) for name in names]
        needs = [max((r[key].high + 1 for key in keys if key in r), default=1) for r in reaches]

        if b.chance(0.1) and max(needs) <= _FIXED_ROW:
            return Const(_FIXED_ROW)
        paddings = {
            size: max(need - values[size.name] for need, values in zip(needs, samples, strict=True))
            for size in sizes
        }
        fitting = [
            size + max(padding, 0) for size, padding in paddings.items() if -2 <= padding <= 2
        ]
        if fitting and b.chance(0.7):
            return b.pick(*fitting)
        return b.parameter(Role.STRIDE)

    done: dict[str, Array] = {}
    for array in b.arrays:
        if array.name in b.twins:
            array = replace(array, rows=done[b.twins[array.name]].rows)
        elif not array.local:
            names = [array.name, *(twin for twin, of in b.twins.items() if of == array.name)]
            array = replace(array, rows=tuple(row(names, at) for at in range(1, array.rank)))
        done[array.name] = array
    b.arrays = list(done.values())
