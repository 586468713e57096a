"""Products that skip the zeros of one operand, and the data to run them on."""

from .builder import Axis, Builder, nest
from .tree import (
    Assign,
    Binary,
    Block,
    Const,
    Element,
    Expr,
    If,
    Kernel,
    Lane,
    Let,
    Stmt,
    Var,
    binary,
    walk,
)

ZERO_SHARES = (0, 5, 80, 850, 1000)
"""Per thousand tested values: none, so few that many tiles have none, a few, most, and all."""
_ZERO_TESTS = ("!=", "==", ">")


def zero_skipping(b: Builder) -> Block:
    """`f = A[i][k]; if (f != 0) for j: C[i][j] += f * B[k][j]`, also triangular and in place."""
    form = b.weighted({"product": 6, "triangular": 3, "own factor": 1, "solve": 2, "eliminate": 2})
    rows, columns, result = b.size(), b.size(), b.array(2)
    factors = result if form in ("own factor", "eliminate") else b.array(2)
    source = result if form in ("solve", "eliminate") else b.array(2)
    if form in ("product", "own factor"):
        outer = b.axes(rows, b.size())
        i, k = outer[:: b.pick(1, 1, -1)]
    else:
        first = b.axis(rows, whole=True)
        below = Const(0), first.index + (0 if source == result else b.pick(0, 1))
        outer = [first, b.between(*b.pick(below, (first.index + 1, rows)), rows)]
        i, k = outer[:: -1 if form == "eliminate" else b.pick(1, 1, -1)]
    if form == "eliminate":
        j = b.between(k.index + 1, columns, columns)
    elif form == "own factor" and b.chance(0.5):
        j = b.between(k.size, k.size + columns, k.size + columns)  # Clear of the factors.
    else:
        j = b.axis(columns, outer=outer)

    element = b.at(factors, *b.pick((i, k), (i, k), (k, i)))
    factor, naming = _named(b, element)
    scaled = b.scaled(factor) if b.chance(0.2) else factor
    if result in (factors, source) and result.type.real:
        scaled *= Const(0.015625, result.type)  # Keeps the values finite.
    target = b.at(result, i, j)
    update = b.accumulate(target, b.combine("*", scaled, b.near(source, k, j)))
    step = (*naming, _unless_zero(b, factor, nest([j], *b.guarded([*outer, j], update))))
    return (nest(outer[:1], *_scaling(b, target, outer[0], columns), nest(outer[1:], *step)),)


def _named(b: Builder, element: Element) -> tuple[Expr, Block]:
    """What stands for `element`, and the statement that makes it so, if one is needed."""
    match b.weighted({"constant": 3, "variable": 2, "": 2}):
        case "constant":
            name = b.fresh("f", element.type)
            return name, (Let(name, element),)
        case "variable":
            name = b.scalar(type_=element.type)
            return name, (Assign(name, element),)
        case _:
            return element, ()


def _unless_zero(b: Builder, factor: Expr, loop: Stmt) -> Stmt:
    operator = b.pick("!=", "!=", "!=", *_ZERO_TESTS)
    test = binary(operator, b.any_lane(factor), 0)
    return If(test, (), (loop,)) if operator == "==" else If(test, (loop,))


def _scaling(b: Builder, target: Element, row: Axis, columns: Expr) -> Block:
    """Now and then, a loop that first scales the row of `target`, as BLAS does by beta."""
    if target.subscripts[0] != row.index or b.chance(0.7):
        return ()
    j = b.axis(columns)
    cell = Element(target.array, (row.index, j.index), target.type, target.member)
    return (nest([j], Assign(cell, b.scaled(cell))),)


def tested_arrays(kernel: Kernel) -> set[str]:
    """The arrays whose elements are compared with zero, directly or under a name."""
    nodes = list(walk(kernel.body))
    tested: set[Expr | Stmt] = set()
    for node in nodes:
        match node:
            case If(Binary(operator, left, Const(0))) if operator in _ZERO_TESTS:
                tested.add(left.vector if isinstance(left, Lane) else left)
    for node in nodes:
        match node:
            case Let(name, value) | Assign(Var() as name, value) if name in tested:
                tested.add(value)
    return {node.array for node in tested if isinstance(node, Element)}


def special_values(kernel: Kernel, zeros: int, seed: int) -> dict[str, tuple[int, int]]:
    """The zeros and the infinities per thousand values of each passed array.

    A product with zero that should have been skipped shows only if it is added to a negative zero
    or if its other factor is infinite. Half of the seeds get no infinities, as NaNs hide faults.
    """
    tested = tested_arrays(kernel)
    others = (60, 3 if seed & 2 else 0) if tested else (0, 0)
    return {a.name: (zeros, 0) if a.name in tested else others for a in kernel.passed_arrays}
