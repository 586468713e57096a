"""Passes over grids, as everyday code makes them: in either order, with several jobs in each."""

from dataclasses import replace

from .builder import Axis, Builder, nest
from .scalars import F32, F64, I32, I64, U32, U64
from .tree import Array, Assign, Block, Const, Element, Expr, Layout, Role, Stmt, cast

_OF_SAME_SIZE = {F32: (U32, I32), F64: (U64, I64), U32: (F32,), I32: (F32,), U64: (F64,)}
_JOBS = {"map": 4, "update": 2, "convert": 1, "lines": 2, "count": 3}


def passes(b: Builder) -> Block:
    """Nests over the same grid that map, convert, sum lines and count into tables."""
    sizes = b.size(), b.size()
    grids = [b.array(2)]
    return tuple(_pass(b, b.axes(*sizes), grids, _JOBS) for _ in range(b.pick(2, 2, 3)))


def conversion(b: Builder) -> Block:
    """Passes that end in another type, whose result may reuse the storage of an earlier grid."""
    b.data_type, b.restrict = b.pick(*((F32, F64) if b.fortran else _OF_SAME_SIZE)), False
    sizes = b.size(), b.size()
    grids = [b.array(2)]
    stages = [_pass(b, b.axes(*sizes), grids, _JOBS | {"map": 20}) for _ in range(b.pick(1, 1, 2))]
    return (*stages, _pass(b, b.axes(*sizes), grids[-1:], {"convert": 1}))


def field_updates(b: Builder) -> Block:
    """Updates the fields of each record in turn, from fields of the same and of other records."""
    b.array(2)
    records = b.arrays[-1] = replace(b.arrays[-1], layout=Layout.RECORDS, fields=b.pick(2, 2, 3, 4))
    grids = [records, records, records, b.array(2)]
    axes = b.axes(b.size(), b.size(), low=b.pick(0, 0, 1))
    members = list(range(records.fields))
    body: list[Stmt] = []
    for member in b.shuffled(members) if b.chance(0.3) else members:
        target = replace(b.at(records, *axes), member=member)
        value = b.blend(*(_read(b, b.pick(*grids), axes, 0.6) for _ in range(b.pick(1, 1, 2))))
        body.append(b.accumulate(target, value) if b.chance(0.7) else Assign(target, value))
    return (nest(_in_any_order(b, axes), *body),)


def _in_any_order(b: Builder, axes: list[Axis]) -> list[Axis]:
    """If a slanted bound ends up outside the loop that it names, the kernel is drawn again."""
    return axes[::-1] if b.chance(0.6) else axes


def _read(b: Builder, grid: Array, axes: list[Axis], elsewhere: float) -> Element:
    """An element of this column: in this row or, with the chance `elsewhere`, in another."""
    i, j = axes
    if not b.chance(elsewhere):
        return b.near(grid, i, j)
    pivot = b.shared(Role.WINDOW, b.index_type)
    return b.at(grid, b.pick(pivot, pivot, i.size - 1 - i.index, b.subscript(i, axes)), j)


def _pass(b: Builder, axes: list[Axis], grids: list[Array], jobs: dict[str, int]) -> Stmt:
    """Adds to `grids` those that later passes may read."""

    def value() -> Expr:
        sources = (b.pick(grids[-1], *grids) for _ in range(b.pick(1, 1, 2)))
        return b.blend(*(_read(b, grid, axes, 0.3) for grid in sources))

    body: list[Stmt] = []
    for _ in range(b.pick(1, 1, 2)):
        match b.weighted(jobs):
            case "map":
                mapped = value()
                grids.append(b.array(2))
                body += b.guarded(axes, Assign(b.at(grids[-1], *axes), mapped))
            case "convert" if b.data_type in _OF_SAME_SIZE:
                type_ = I32 if b.fortran else b.pick(*_OF_SAME_SIZE[b.data_type])
                converted = cast(type_, value() if type_.real else b.data_condition(value()))
                body.append(Assign(b.at(b.array(2, type_), *axes), converted))
            case "lines":
                body += b.guarded(axes, b.accumulate(b.at(b.array(1), b.pick(*axes)), value()))
            case "count":
                table = b.array(1)
                for _ in range(b.pick(1, 2, 2, 3)):
                    place = b.looked_up(b.pick(*axes)) if b.chance(0.6) else Const(b.pick(0, 1, 3))
                    body.append(b.accumulate(b.at(table, place), value()))
            case _:
                body += b.guarded(axes, b.accumulate(b.at(b.pick(*grids), *axes), value()))
    return nest(_in_any_order(b, axes), *body)
