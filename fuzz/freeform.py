"""Loop nests of no particular shape, one to five deep."""

from dataclasses import replace

from .builder import Axis, Builder, nest
from .tree import (
    Assign,
    Block,
    Element,
    Expr,
    If,
    Poke,
    Return,
    Role,
    Stmt,
    Switch,
    Var,
    binary,
    cast,
)


def freeform(b: Builder) -> Block:
    depth = b.weighted({1: 2, 2: 7, 3: 6, 4: 2, 5: 1})
    writer = _Writer(b, depth)
    body = [writer.loop([], depth)]
    if depth < 4 and b.chance(0.25):
        body.append(writer.loop([], b.rng.randint(1, depth)))
    return tuple(body)


def changing_bound(b: Builder) -> Block:
    """A nest that stores through a pointer which may point at one of its own bounds."""
    bound = b.aliased = b.parameter(Role.SIZE)
    b.parameters[-1] = replace(b.parameters[-1], in_struct=True)
    axes = b.axes(*b.shuffled([bound, b.size()]))
    poke: Stmt = If(b.affine_condition(axes), (Poke(),)) if b.chance(0.5) else Poke()
    body = b.shuffled([_Writer(b, 2).assignment(axes), poke])
    return (nest(axes, *body),)


class _Writer:
    """Draws statements over a few arrays and scalars, so that they depend on each other."""

    def __init__(self, b: Builder, depth: int) -> None:
        self.b = b
        ranks = [min(depth, b.pick(1, 2, 2, 2, 3)) for _ in range(b.rng.randint(1, 3))]
        self.arrays = [b.array(rank) for rank in (min(depth, b.pick(2, 2, 3)), *ranks)]
        self.scalars = [b.scalar(live=b.chance(0.8)) for _ in range(b.pick(0, 0, 1, 1, 2))]
        self.spare_statements = b.pick(0, 1, 2, 3)

    def spend(self, probability: float) -> bool:
        """Whether to write one more statement than the nest needs."""
        granted = self.spare_statements > 0 and self.b.chance(probability)
        self.spare_statements -= granted
        return granted

    def loop(self, outer: list[Axis], depth: int) -> Stmt:
        b = self.b
        if outer and b.odd(0.02):
            axis = b.axis(b.looked_up(outer[-1]))
        else:
            axis = b.axis(b.size(), b.pick(0, 0, 1, 2), b.pick(0, 0, 0, 1), outer)
        axes = [*outer, axis]
        body = [self.loop(axes, depth - 1) if depth > 1 else self.statement(axes)]
        if depth > 1 and b.odd(0.08):
            body = [If(b.affine_condition(axes), tuple(body))]
        while self.spend(0.35 if depth > 1 else 0.6):
            sibling = depth > 1 and b.chance(0.35)
            body.append(self.loop(axes, 1) if sibling else self.statement(axes))
        body = b.shuffled(body)
        if b.odd(0.03):
            body.insert(0, b.bounds_check(axes))
        elif b.odd(0.01):
            body.append(If(b.data_condition(self.element(axes)), (Return(),)))
        return nest([axis], *body)

    def statement(self, axes: list[Axis]) -> Stmt:
        b = self.b
        if b.odd(0.08):
            affine = binary("%", b.pick(*axes).index, b.pick(3, 4))
            selector = b.looked_up(axes[-1]) if b.chance(0.3) else affine
            cases = tuple((self.assignment(axes),) for _ in range(b.pick(2, 3)))
            return Switch(selector, cases, b.chance(0.3))
        if b.odd(0.3):
            on_data = b.chance(0.35)
            test = b.data_condition(self.element(axes)) if on_data else b.affine_condition(axes)
            otherwise = (self.assignment(axes),) if self.spend(0.4) else ()
            return If(test, (self.assignment(axes),), otherwise)
        return self.assignment(axes)

    def assignment(self, axes: list[Axis]) -> Stmt:
        b = self.b
        to_scalar = self.scalars and b.chance(0.3)
        target: Var | Element = b.pick(*self.scalars) if to_scalar else self.element(axes)
        value = b.blend(*(self.operand(axes) for _ in range(b.pick(1, 2, 2, 3))))
        return b.accumulate(target, value) if b.chance(0.55) else Assign(target, value)

    def operand(self, axes: list[Axis]) -> Expr:
        b = self.b
        if self.scalars and b.chance(0.25):
            return b.pick(*self.scalars)
        if b.chance(0.1):
            return cast(b.data_type, b.pick(*axes).loop.counter)
        return self.element(axes)

    def element(self, axes: list[Axis]) -> Element:
        b = self.b
        array = b.pick(*self.arrays)
        chosen = b.shuffled(axes * array.rank if len(axes) < array.rank else axes)[: array.rank]
        if b.chance(0.6):
            chosen.sort(key=axes.index)
        subscripts = [b.subscript(a, axes) if b.odd(0.35) else a.index for a in chosen]
        if b.odd(0.03):
            subscripts[b.rng.randrange(array.rank)] = b.looked_up(b.pick(*axes))
        return b.at(array, *subscripts)
