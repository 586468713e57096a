"""Nests that are affine in all but looks: walking pointers, run-time steps, free strides."""

from collections.abc import Callable
from dataclasses import replace

from .builder import Axis, Builder, nest
from .scalars import I32, I64
from .tree import (
    Advance,
    Array,
    Assign,
    Block,
    Const,
    Cursor,
    Expr,
    If,
    Layout,
    Let,
    Role,
    Stmt,
    binary,
    cast,
)


def _cursor(b: Builder, array: Array) -> Cursor:
    if b.only_in_c(0.6):
        return Cursor(b.fresh("at", I64), array.name)
    return Cursor(b.fresh("at", b.index_type))


def walking(b: Builder) -> Block:
    """A bank of filters whose operands are reached by pointers or counters that walk on."""
    i, j, k = (b.axis(b.size(), whole=b.chance(0.8)) for _ in range(3))
    arrays = inputs, bank, results = [b.array(1, records=False) for _ in range(3)]
    x, w, y = (_cursor(b, array) for array in arrays)

    def advance(cursor: Cursor, amount: Expr, *axes: Axis) -> Stmt:
        """Now and then uneven, so that there is no closed form."""
        step = Advance(cursor.name, amount)
        if b.chance(0.92):
            return step
        on_data = b.data_condition(b.at(inputs, axes[-1]))
        return If(b.pick(on_data, b.affine_condition(axes)), (step,))

    one, total = Const(1), b.scalar()
    term = b.combine("*", b.at(bank, w.name), b.at(inputs, x.name + k.index))
    products = nest([k], b.accumulate(total, term), advance(w, one, i, j, k))
    start: Block = (Assign(total, b.zero()),)
    if b.chance(0.5):
        start = (Assign(total, b.at(bank, w.name)), advance(w, one, i, j))
    store = Assign(b.at(results, y.name), total), advance(y, Const(b.pick(1, 1, 2)), i, j)
    row = [
        w,
        nest([j], *start, products, *store),
        advance(x, k.size + b.pick(0, 0, 1), i),
    ]
    if b.chance(0.3):
        row.append(advance(y, b.pick(Const(3), None) or b.parameter(Role.WINDOW), i))
    return (x, y, nest([i], *row))


def dilated(b: Builder) -> Block:
    """A convolution with a run-time step and dilation, which tests the image's edges."""
    rank = b.pick(1, 2, 2)
    axes = b.axes(*(b.size() for _ in range(rank)))
    width = b.pick(Const(3), None) or b.parameter(Role.WINDOW)
    taps = b.axes(*[width] * rank)
    step, gap = b.parameter(Role.SPACING), b.pick(Const(1), None) or b.parameter(Role.SPACING)
    names = [b.fresh("y", I32) for _ in axes]
    term = b.combine("*", b.at(b.array(rank), *names), b.at(b.array(rank), *taps))
    body: Stmt = b.accumulate(b.at(b.array(rank), *axes), term)
    for axis, tap, name in reversed(list(zip(axes, taps, names, strict=True))):
        place = cast(I32, axis.index * step + tap.index * gap) - 1
        inside = binary("&&", binary(">=", name, 0), binary("<", name, cast(I32, axis.size)))
        body = nest([tap], Let(name, place), If(inside, (body,)))
    return (nest(b.shuffled(axes), body),)


def sections(b: Builder) -> Block:
    """A sweep over arrays with a run-time increment each, which Fortran keeps in descriptors."""
    if b.fortran:
        b.layout = Layout.ROWS
    i, j = b.axes(b.size(), b.size(), low=1)

    def spaced(distance: int) -> Expr:
        increment = b.parameter(Role.SPACING) if b.chance(0.85) else Const(1)
        return (j.index - distance) * increment

    values = [b.at(b.array(2), i.index - b.pick(0, 1), spaced(b.pick(0, 1))) for _ in range(3)]
    target = b.at(b.array(2), i, spaced(0))
    update = b.accumulate(target, b.blend(*values[: b.pick(1, 2, 3)]))
    return (nest([i, j], *b.guarded([i, j], update)),)


def unrolled_rows(b: Builder) -> Block:
    """Several rows in each iteration, so that the last one written depends on a remainder."""
    step, rows = b.pick(2, 2, 3, 4), b.size()
    i, j = b.between(Const(b.pick(0, 0, 1)), rows, rows, step), b.axis(b.size())
    result, source = b.array(2), b.array(2)
    body = [
        b.accumulate(b.at(result, i.index + row, j), b.blend(b.at(source, i.index + row, j)))
        for row in range(b.pick(step, step, step - 1))
    ]
    return (nest(b.shuffled([i, j]), *body),)


def pitched(b: Builder) -> Block:
    """`A[i * p + j * q + k]`, where only the input tells whether `p` or `q` is the larger."""
    sizes = [b.parameter(Role.SIZE) for _ in range(3)]
    axes = [b.axis(size) for size in sizes]
    place, pitches = axes[0].index, []
    for axis, size in zip(axes[1:], sizes[1:], strict=True):
        pitches.append(b.parameter(Role.PITCH))
        b.parameters[-1] = replace(b.parameters[-1], extent=size.name)
        place = axis.index * pitches[-1] + place
    value = b.blend(b.at(b.array(2), *b.shuffled(axes)[:2]))
    if b.chance(0.3):
        axes.append(b.axis(Const(2), whole=True))
        place = axes[-1].index * pitches[0] * pitches[1] + place
    target = b.at(b.array(1), place)
    return (nest(b.shuffled(axes), Assign(target, b.combine("+", b.scaled(target), value))),)


DISGUISES: dict[Callable[[Builder], Block], int] = {
    walking: 3,
    dilated: 2,
    sections: 2,
    unrolled_rows: 2,
    pitched: 2,
}
"""Each shape with its share of the disguised programs."""
