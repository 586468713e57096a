"""The kinds of nest that the optimizer's transformations are made for, each drawn with variations.

A loop that fills a temporary array is `whole`, and the loops that read it stay inside what was
filled: that is what keeps these kernels from reading uninitialized memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .builder import Axis, Builder, nest
from .freeform import changing_bound, freeform
from .passes import conversion, field_updates, passes
from .scalars import I32, U32
from .sparse import zero_skipping
from .tree import (
    Array,
    Assign,
    Block,
    Call,
    Clear,
    Const,
    Copy,
    Element,
    Expr,
    If,
    Let,
    Role,
    Select,
    Stmt,
    Swap,
    binary,
    cast,
)


def _summed(b: Builder, target: Element, axes: Sequence[Axis], term: Expr, by: str = "") -> Block:
    """Reduces `term` over `axes` into `target`, in place or through a scalar."""
    if b.chance(0.5):
        start = (Assign(target, b.pick(b.zero(), b.scaled(target))),) if b.chance(0.5) else ()
        return (*start, nest(axes, *b.guarded(axes, b.accumulate(target, term, by))))
    total = b.scalar()
    return (
        Assign(total, b.pick(b.zero(), target)),
        nest(axes, *b.guarded(axes, b.accumulate(total, term, by))),
        Assign(target, b.pick(total, total, b.blend(total, target))),
    )


def _operand(b: Builder, *axes: Axis) -> Element:
    """An element of a new array, whose dimensions are often transposed."""
    return b.near(b.array(len(axes)), *(b.shuffled(axes) if b.chance(0.5) else axes))


def _product(b: Builder, left: Expr, right: Expr) -> tuple[Expr, str]:
    """A term and the operator that reduces it: a dot product, min-plus or a distance."""
    match b.weighted({"dot": 7, "scaled": 2, "tropical": 1, "distance": 1}):
        case "scaled":
            return b.combine("*", b.scaled(left), right), "+"
        case "tropical":
            return b.combine("+", left, right), b.pick("MIN", "MAX")
        case "distance":
            difference = b.combine("-", left, right)
            return b.combine("*", difference, difference), "+"
        case _:
            return b.combine("*", left, right), ""


def contraction(b: Builder) -> Block:
    """A matrix product, perhaps with a batch dimension or a second sum."""
    extra = b.weighted({"": 8, "batch": 1, "sum": 1})
    axes = b.axes(*(b.size() for _ in range(4 if extra else 3)))
    sums_inside = b.chance(0.6)
    roles = axes if sums_inside else b.shuffled(axes)
    kept_count = 3 if extra == "batch" else 2
    kept, summed = roles[:kept_count], roles[kept_count:]
    i, j = b.shuffled(kept[-2:])
    left, right = _operand(b, *kept[:-2], i, *summed), _operand(b, *summed, j)
    if not extra and b.chance(0.15):
        right = replace(left, subscripts=(j.index, summed[0].index))
    term, operator = _product(b, left, right)
    result = b.array(len(kept))
    target = b.at(result, *kept[:-2], i, j)
    if sums_inside:
        return (nest(kept, *_summed(b, target, summed, term, operator)),)
    update = nest(axes, *b.guarded(axes, b.accumulate(target, term, operator)))
    if b.chance(0.7):
        return (update,)
    first = b.axes(*(axis.size for axis in (*kept[:-2], i, j)))
    return (nest(first, Assign(b.at(result, *first), b.scaled(b.at(result, *first)))), update)


def factorization(b: Builder) -> Block:
    """In-place updates as in LU, Cholesky, a triangular solve or Floyd-Warshall."""
    n, a = b.size(), b.array(2)

    def damped(left: Expr, right: Expr) -> Expr:
        product = b.combine("*", left, right)
        return product * Const(0.0625, a.type) if a.type.real else product

    def divided(target: Element, pivot: Element) -> Stmt:
        if not a.type.real:
            return Assign(target, b.combine("+", b.scaled(target), pivot))
        safe = Call(b.pick("fabs", "fabs", "sqrt"), pivot, a.type) + Const(1.5, a.type)
        return Assign(target, binary("/", target, safe))

    outer = b.axis(n)
    match b.rng.randrange(4):
        case 0:
            k = outer
            i, j = b.between(k.index + 1, n, n), b.between(k.index + 1, n, n)
            update = b.accumulate(b.at(a, i, j), damped(b.at(a, i, k), b.at(a, k, j)), "-")
            pivot = divided(b.at(a, i, k), b.at(a, k, k))
            return (nest([k, i], pivot, nest([j], *b.guarded([k, i, j], update))),)
        case 1:
            i = outer
            j = b.between(Const(0), i.index + b.pick(0, 1), n)
            k = b.between(Const(0), j.index, n)
            term = damped(b.at(a, i, k), b.at(a, *b.shuffled([j, k])))
            steps = _summed(b, b.at(a, i, j), [k], term, "-")
            return (nest([i, j], *steps, divided(b.at(a, i, j), b.at(a, j, j))),)
        case 2:
            i, j, x = outer, b.axis(b.size()), b.array(2, a.type)
            k = b.between(*b.pick((Const(0), i.index), (i.index + 1, n)), n)
            term = damped(b.at(a, *b.shuffled([i, k])), b.at(x, k, j))
            return (nest(b.shuffled([i, j]), *_summed(b, b.at(x, i, j), [k], term)),)
        case _:
            k, (i, j) = outer, b.axes(n, n)
            through = b.combine("+", b.at(a, i, k), b.at(a, k, j))
            return (nest([k, i, j], b.accumulate(b.at(a, i, j), through, "MIN")),)


def matrix_vector(b: Builder) -> Block:
    """Two products with one matrix, as in ATAX, BiCG and MVT."""
    n, m, a = b.size(), b.size(), b.array(2)
    x, y, z = b.array(1), b.array(1), b.array(1)
    source = y if b.chance(0.5) else b.array(1)

    def transposed(i: Axis, j: Axis) -> Block:
        term = b.combine("*", b.near(a, i, j), b.at(source, i))
        return b.guarded([i, j], b.accumulate(b.at(z, j), term))

    i, j = b.axes(n, m)
    term = b.combine("*", b.near(a, i, j), b.near(x, j))
    match b.rng.randrange(3):
        case 0:
            return (nest([i, j], b.accumulate(b.at(y, i), term), *transposed(i, j)),)
        case 1:
            again = b.axis(m, outer=[i])
            second = nest([again], *transposed(i, again))
            return (nest([i], *_summed(b, b.at(y, i), [j], term), second),)
        case _:
            column, row = b.axes(m, n)
            second = nest([column, row], *transposed(row, column))
            return (nest([i], *_summed(b, b.at(y, i), [j], term)), second)


def convolution(b: Builder) -> Block:
    """A window that slides over a padded image, or that tests the image's edges."""
    rank = b.pick(1, 2, 2)
    axes = b.axes(*(b.size() for _ in range(rank)))
    width = b.pick(Const(3), Const(5), None, None) or b.parameter(Role.WINDOW)
    taps = b.axes(*[width] * rank)
    image, weight = b.array(rank), _operand(b, *taps)
    target = b.at(b.array(rank), *axes)
    stride = 2 if b.odd(0.15) else 1
    places = [axis.index * stride + tap.index for axis, tap in zip(axes, taps, strict=True)]
    if b.chance(0.35):
        term = b.combine("*", b.at(image, *places), weight)
        return (nest(axes, *_summed(b, target, taps, term)),)
    names = [b.fresh("y", I32) for _ in axes]
    total = b.scalar() if b.chance(0.6) else target
    body: Stmt = b.accumulate(total, b.combine("*", b.at(image, *names), weight))
    half = b.pick(Const(1), binary("/", cast(I32, width), 2))
    for axis, tap, name, place in reversed(list(zip(axes, taps, names, places, strict=True))):
        y, size = cast(U32, name), cast(U32, axis.size)
        signed = binary("&&", binary(">=", name, 0), binary("<", name, cast(I32, axis.size)))
        test = b.pick(
            If(binary("<", y, size), (body,)),
            If(binary("<", y, size), (body,)),
            If(binary(">=", y, size), (), (body,)),
            If(signed, (body,)),
        )
        body = nest([tap], Let(name, cast(I32, place) - half), test)
    if total == target:
        return (nest(axes, body),)
    return (nest(axes, Assign(total, b.zero()), body, Assign(target, total)),)


def _neighbours(b: Builder, array: Array, axes: Sequence[Axis], reach: int) -> Expr:
    """A blend of the elements around `axes`, no further away than `reach`."""
    points = {tuple(b.rng.randint(-reach, reach) for _ in axes) for _ in range(b.pick(2, 3, 4))}
    return b.blend(
        *(
            b.at(array, *(axis.index + offset for axis, offset in zip(axes, point, strict=True)))
            for point in sorted(points)
        )
    )


def stencil(b: Builder) -> Block:
    """Sweeps in a time loop: in place, to and fro, with a copy, or with a pointer swap."""
    sizes = [b.size() for _ in range(b.weighted({1: 4, 2: 6, 3: 1}))]
    reach = b.pick(1, 1, 1, 2)
    style = b.weighted({"in place": 3, "to and fro": 3, "copy": 1, "swap": 2, "parity": 1})
    b.restrict &= style != "swap"
    time = b.axis(b.parameter(Role.STEPS))
    a = b.array(len(sizes) + (style == "parity" and len(sizes) < 3))

    def sweep(target: Array, source: Array, distance: int = reach) -> Stmt:
        axes = b.axes(*sizes, low=reach, trim=reach)
        value = _neighbours(b, source, axes, distance)
        return nest(axes, *b.guarded([time, *axes], Assign(b.at(target, *axes), value)))

    if a.rank > len(sizes):
        axes = b.axes(*sizes, low=1, trim=1)
        now, then = (binary("%", time.index + step, 2) for step in (0, 1))
        around = [b.at(a, now, *(x.index + b.pick(-1, 0, 1) for x in axes)) for _ in range(3)]
        return (nest([time, *axes], Assign(b.at(a, then, *axes), b.blend(*around))),)
    if style in ("in place", "parity"):
        return (nest([time], sweep(a, a)) if b.chance(0.8) else sweep(a, a),)
    other = b.twin(a)
    if style == "swap":
        return (nest([time], sweep(other, a), Swap(a.name, other.name)),)
    return (nest([time], sweep(other, a), sweep(a, other, 0 if style == "copy" else reach)),)


def weighted_sweep(b: Builder) -> Block:
    """One sweep with coefficients for each point, whose repetition is left to the caller."""
    source = b.array(2)
    axes = b.axes(b.size(), b.size(), low=1, trim=1)
    weights = [b.at(b.twin(source), *axes) for _ in range(b.pick(1, 2))]
    value = b.blend(_neighbours(b, source, axes, 1), *weights)
    return (nest(b.shuffled(axes), Assign(b.at(b.twin(source), *axes), value)),)


def bordered(b: Builder) -> Block:
    """A stencil over a whole grid, whose edges are clamped, periodic, mirrored or left out."""
    sizes = [b.size() for _ in range(b.pick(1, 2, 2, 2))]
    a = b.array(len(sizes))
    other = a if b.chance(0.15) else b.twin(a)

    def sweep(target: Array, source: Array) -> Stmt:
        axes = b.axes(*sizes)
        names: list[Stmt] = []

        def term() -> Expr:
            places: list[Expr] = [axis.index for axis in axes]
            moved = b.rng.randrange(len(axes))
            axis, distance = axes[moved], b.pick(-2, -1, -1, 1, 1, 2)
            if b.chance(0.5):
                places[moved] = b.neighbour(axis, Const(distance))
                return b.at(source, *places)
            y, size = b.fresh("y", I32), cast(I32, axis.size)
            names.append(Let(y, cast(I32, axis.index) + distance))
            outside = binary("<", y, 0) if distance < 0 else binary(">=", y, size)
            mirrored = binary("-", 0, y) if distance < 0 else size * 2 - 2 - y
            wrapped = y + size if distance < 0 else y - size
            is_left_out = b.chance(0.5)
            places[moved] = y if is_left_out else Select(outside, b.pick(mirrored, wrapped), y)
            element = b.at(source, *places)
            return Select(outside, b.zero(), element) if is_left_out else element

        if b.chance(0.3):
            taps, total = b.axes(*[Const(b.pick(3, 5))] * len(axes)), b.scalar()
            near = (
                b.neighbour(axis, cast(I32, tap.index) - 1)
                for axis, tap in zip(axes, taps, strict=True)
            )
            window = nest(taps, b.accumulate(total, b.at(source, *near)))
            return nest(axes, Assign(total, b.zero()), window, Assign(b.at(target, *axes), total))
        value = b.blend(*(term() for _ in range(b.pick(2, 3, 4))))
        return nest(axes, *names, Assign(b.at(target, *axes), value))

    if b.chance(0.6):
        return (sweep(other, a),)
    return (nest([b.axis(b.parameter(Role.STEPS))], sweep(other, a), sweep(a, other)),)


def pipeline(b: Builder) -> Block:
    """Nests that each consume what the one before produced."""
    sizes = [b.size() for _ in range(b.pick(1, 2, 2, 2))]
    source, margin, stages = b.array(len(sizes)), 0, []
    count = b.pick(2, 2, 3)
    for stage in range(count):
        last = stage == count - 1
        target = b.array(len(sizes)) if last else b.temporary(*sizes)
        reach = b.pick(0, 1, 1)
        margin += reach
        axes = [b.axis(size, margin, margin, whole=True) for size in sizes]
        store = Assign(b.at(target, *axes), _neighbours(b, source, axes, reach))
        order = axes[::-1] if b.chance(0.2) else axes
        stages.append(nest(order, *(b.guarded(axes, store) if last else (store,))))
        source = target
    return (nest([b.axis(b.parameter(Role.STEPS))], *stages),) if b.chance(0.15) else tuple(stages)


def chained_products(b: Builder) -> Block:
    """Two matrix products with a temporary between them."""
    n, m = b.size(), b.size()
    between = b.temporary(n, m)
    i, j = b.axes(n, m, whole=True)
    k, cell = b.axis(b.size()), b.at(between, i, j)
    term = b.combine("*", _operand(b, i, k), _operand(b, k, j))
    first = nest([i, j], Assign(cell, b.zero()), nest([k], b.accumulate(cell, term)))
    i, j, k = b.axis(n, whole=True), b.axis(b.size()), b.axis(m, whole=True)
    term = b.combine("*", b.at(between, i, k), _operand(b, k, j))
    return (first, nest([i, j], *_summed(b, b.at(b.array(2), i, j), [k], term)))


def scratch_row(b: Builder) -> Block:
    """A row that every iteration of an outer loop fills and then uses."""
    m, outer = b.size(), b.axes(*(b.size() for _ in range(b.pick(1, 1, 1, 2))))
    row, data = b.temporary(m), b.array(len(outer) + 1)
    j = b.axis(m, whole=True)
    body: list[Stmt]
    if b.chance(0.5):
        store = Assign(b.at(row, j), b.blend(b.near(data, *outer, j), b.constant()))
        partial = not row.local and b.chance(0.4)
        body = [nest([j], If(b.affine_condition([*outer, j]), (store,)) if partial else store)]
    else:
        k, again = b.axis(b.size()), b.axis(m, whole=True)
        term = b.combine("*", b.at(data, *outer, k), _operand(b, k, again))
        clear = b.pick(Clear(b.at(row, Const(0)), 0, m), nest([j], Assign(b.at(row, j), b.zero())))
        body = [clear, nest(b.shuffled([k, again]), b.accumulate(b.at(row, again), term))]
    low = b.pick(0, 0, 1)
    j = b.axis(m, low, whole=True)
    other = b.pick(j.index - low, j.index - low, m - 1 - j.index)
    result = data if b.chance(0.3) else b.array(data.rank)
    store = Assign(b.at(result, *outer, j), b.blend(b.at(row, j), b.at(row, other)))
    return (nest(outer, *body, nest([j], *b.guarded([*outer, j], store))),)


def reduction(b: Builder) -> Block:
    """Sums, extrema and parities of rows, of columns or of everything; or a histogram."""
    axes = b.axes(*(b.size() for _ in range(b.pick(1, 2, 2, 2, 3))))
    value = b.unary(_operand(b, *axes))
    operators = ("+", "MIN", "MAX") if b.data_type.real else ("+", "MIN", "MAX", "^", "^", "|")
    body: list[Stmt] = []
    for _ in range(b.pick(1, 1, 2)):
        operator = b.pick(*operators)
        match b.weighted({"all": 3, "lines": 4, "histogram": 1, "position": 1, "prefix": 1}):
            case "all":
                body += b.guarded(axes, b.accumulate(b.scalar(live=True), value, operator))
            case "lines":
                target = b.at(b.array(1), b.pick(*axes))
                body += b.guarded(axes, b.accumulate(target, value, operator))
            case "histogram":
                body.append(b.accumulate(b.at(b.array(1), b.looked_up(axes[-1])), value, operator))
            case "position":
                best, where = b.scalar(live=True), b.scalar(live=True, type_=I32)
                found = (Assign(best, value), Assign(where, b.pick(*axes).index))
                body.append(If(binary("<", b.any_lane(value), b.any_lane(best)), found))
            case _:
                total = b.scalar()
                body += [b.accumulate(total, value), Assign(_operand(b, *axes), total)]
    return (nest(axes, *body),)


def normalization(b: Builder) -> Block:
    """Scales each row or column by a total of its own, under a square root for reals."""
    n, m, a = b.size(), b.size(), b.array(2)
    i, j = b.axes(n, m)
    again, total, order = b.axis(m), b.scalar(), b.pick(1, -1)
    element, target = b.at(a, *[i, j][::order]), b.at(a, *[i, again][::order])
    term = b.pick(element, b.combine("*", element, element))
    norm = Call("sqrt", total, total.type) if total.type.real else b.scaled(total)
    output = replace(target, array=b.twin(a).name) if b.chance(0.5) else target
    body = (
        Assign(total, b.zero()),
        nest([j], b.accumulate(total, term, "+")),
        Assign(total, norm),
        nest([again], Assign(output, b.blend(target, total))),
    )
    return (nest([i], *body),)


def row_copies(b: Builder) -> Block:
    """`memset`, `memcpy` and `memmove` of rows, beside a loop over the same rows."""
    m, a = b.size(), b.array(2, records=False)
    other, i = b.array(2, a.type, records=False), b.axis(b.size(), b.pick(0, 1))
    start = Const(b.pick(0, 0, 1))
    count = i.index + 1 if b.odd(0.2) else m
    row = b.at(a, i, start)
    calls: list[Stmt] = [
        Clear(row, b.pick(0, 0, 0x3F), count),
        Copy("memcpy", row, b.at(other, i, Const(0)), count),
        Copy("memcpy", b.at(other, i.index + b.pick(0, 1), Const(0)), row, count),
        Copy("memmove", row, b.at(a, i.index - i.low, Const(1)), count),
    ]
    j = b.axis(m, outer=[i])
    value = b.blend(b.at(other, i, j), b.at(a, i.index - i.low, j))
    loop = nest([j], *b.guarded([i, j], b.accumulate(b.at(a, i, j), value)))
    return (nest([i], *b.shuffled([loop, *b.rng.sample(calls, b.pick(1, 1, 2))])),)


SHAPES: dict[Callable[[Builder], Block], int] = {
    freeform: 30,
    changing_bound: 2,
    contraction: 14,
    zero_skipping: 14,
    factorization: 6,
    matrix_vector: 6,
    convolution: 7,
    stencil: 10,
    bordered: 6,
    pipeline: 7,
    chained_products: 2,
    scratch_row: 6,
    reduction: 5,
    normalization: 3,
    row_copies: 3,
    passes: 14,
    conversion: 5,
    field_updates: 6,
}
"""Each shape with its share of the programs."""
FORTRAN_SHAPES = SHAPES | {changing_bound: 0, row_copies: 0, weighted_sweep: 40}
