"""Proves that a kernel is well defined on given parameter values, and finds what it may touch.

The proof is one abstract run over intervals, in which memory holds any value. It does not cover
reads of uninitialized local arrays: the shapes avoid those by construction as long as no loop
bound wraps, and MemorySanitizer checks what the shrinker makes of them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from . import intervals
from .intervals import Interval, converted, everything, require, wrapped
from .scalars import I32, Type, common
from .tree import (
    COMPARISONS,
    POKED,
    TABLE_ROWS,
    Advance,
    Assign,
    Binary,
    Block,
    Call,
    Cast,
    Clear,
    Const,
    Copy,
    Cursor,
    Element,
    Expr,
    Home,
    If,
    Kernel,
    Lane,
    Layout,
    Let,
    Loop,
    Probe,
    Select,
    Stmt,
    Swap,
    Switch,
    Var,
)

Scope = dict[str, Interval]
_START = Interval(0, 0)
_BOOLEAN = Interval(0, 1)
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_LOCAL_BYTES = 1 << 20


@dataclass
class Footprint:
    """What a run may do. `subscripts` is keyed by array and dimension, `offsets` by array."""

    subscripts: dict[tuple[str, int], Interval] = field(default_factory=dict)
    offsets: dict[str, Interval] = field(default_factory=dict)
    copied: set[str] = field(default_factory=set)
    work: int = 0
    leaves_row: bool = False
    skips_loop: bool = False

    def add(self, call: "Footprint", actuals: Mapping[str, str]) -> None:
        """Adds another call. Subscripts stay with the dummies, and memory goes to `actuals`."""
        for key, span in call.subscripts.items():
            self.subscripts[key] = span.hull(self.subscripts.get(key, span))
        for dummy, span in call.offsets.items():
            name = actuals.get(dummy, dummy)
            self.offsets[name] = span.hull(self.offsets.get(name, span))
        self.copied |= {actuals.get(dummy, dummy) for dummy in call.copied}
        self.work += call.work
        self.leaves_row |= call.leaves_row
        self.skips_loop |= call.skips_loop


def footprint(kernel: Kernel, values: Mapping[str, int], aimed: bool = False) -> Footprint:
    """Raises `UnsafeError` unless the run is well defined.

    Arrays whose rows have no lengths yet get `subscripts` alone.
    """
    scope = _arguments(kernel, values, aimed)
    found = _one_call(kernel, scope, scope, aimed)
    if kernel.second_call is not None:
        actuals = dict(kernel.second_call)
        exchanged = {name: values[actuals.get(name, name)] for name in values}
        found.add(_one_call(kernel, _arguments(kernel, exchanged, aimed), scope, aimed), actuals)
    return found


def _arguments(kernel: Kernel, values: Mapping[str, int], aimed: bool) -> Scope:
    scope = {var.name: everything(var.type) for var in kernel.scalars}
    for parameter in kernel.parameters:
        var = parameter.var
        scope[var.name] = Interval(values[var.name], values[var.name] + var.type.is_vector)
        require(scope[var.name].fits(var.type), "a parameter does not fit its type")
        if aimed and var == kernel.aliased:
            scope[var.name] = scope[var.name].hull(Interval(POKED, POKED))
    return scope


def _one_call(kernel: Kernel, scope: Scope, entry: Scope, aimed: bool) -> Footprint:
    """`entry` holds the values with which the tables of rows were filled, once for all calls."""
    run = _Run(kernel, scope, entry, aimed, {})
    run.block(kernel.body, scope, 1)
    if run.travels:
        # The first run has found how far each cursor can get.
        run = _Run(kernel, scope, entry, aimed, run.travels)
        run.block(kernel.body, scope, 1)
    for swap in run.swaps:
        run.share_offsets(swap)
    return run.found


class _Run:
    def __init__(
        self, kernel: Kernel, scope: Scope, entry: Scope, bounds_change: bool, reaches: Scope
    ) -> None:
        self.reaches = reaches
        self.travels: Scope = {}
        # The array of each cursor, and how often the cursor is started.
        self.cursors: dict[Var, tuple[str, int]] = {}
        self.found = Footprint()
        self.swaps: list[Swap] = []
        self.named: set[Var] = set()
        self.must_fill = kernel.has_uninitialized_array
        self.bounds_change = bounds_change
        self.arrays = {array.name: array for array in kernel.arrays}
        self.rows: dict[str, list[Interval]] = {}
        self.lengths: dict[str, Interval] = {}
        for array in kernel.arrays:
            sizes = entry if array.layout is Layout.TABLE else scope
            rows = self.rows[array.name] = [self.integer(row, sizes) for row in array.rows]
            if array.layout is Layout.ROWS:
                require(all(row.low > 0 for row in rows), "an array type of no size")
            if array.local:
                length = self.lengths[array.name] = self.integer(array.length, scope)
                least = 1 if array.home is Home.STACK else 0
                size = array.element_size
                for extent in (length, *rows):
                    require(extent.low >= least, "a local array of no size")
                    size *= max(extent.high, 1)
                require(size <= _MOST_LOCAL_BYTES, "a local array is too large")

    def share_offsets(self, swap: Swap) -> None:
        offsets = self.found.offsets
        touched = [offsets[name] for name in (swap.first, swap.second) if name in offsets]
        if touched:
            offsets[swap.first] = offsets[swap.second] = touched[0].hull(touched[-1])

    def block(self, block: Block, scope: Scope, times: int) -> None:
        scope = dict(scope)
        for statement in block:
            self.found.work += times
            self.statement(statement, scope, times)

    def statement(self, statement: Stmt, scope: Scope, times: int) -> None:
        match statement:
            case Assign(target, value):
                self.value(target, scope)
                self.value_as(target.type, value, scope)
            case Let(name, value):
                self.named.add(name)
                scope[name.name] = self.value_as(name.type, value, scope)
            case Cursor(name, array):
                self.cursors[name] = array, times
                scope[name.name] = self.reaches.get(name.name, _START)
                require(scope[name.name].fits(name.type), "a cursor overflows")
            case Advance():
                self.advance(statement, scope, times)
            case Loop(counter=counter, body=body):
                values = self.counter_values(statement, scope)
                if values.low > values.high:
                    self.found.skips_loop = True
                else:
                    trips = (values.high - values.low) // abs(statement.step) + 1
                    self.block(body, scope | {counter.name: values}, times * trips)
                    self.found.work += times * trips
            case If(condition, then, otherwise):
                self.value(condition, scope)
                for branch, holds in ((then, True), (otherwise, False)):
                    narrowed = dict(scope)
                    if self.narrow(condition, holds, narrowed):
                        self.block(branch, narrowed, times)
            case Switch(selector, cases):
                self.integer(selector, scope)
                for case in cases:
                    self.block(case, scope, times)
            case Clear(target, _, count):
                self.touch_run(target, count, scope)
            case Copy(function, target, source, count):
                self.touch_run(target, count, scope)
                self.touch_run(source, count, scope)
                if function == "memcpy":
                    require(target.array != source.array, "memcpy within one array")
                    self.found.copied |= {target.array, source.array}
            case Swap():
                self.swaps.append(statement)

    def advance(self, advance: Advance, scope: Scope, times: int) -> None:
        cursor = advance.cursor
        require(cursor.name in scope, "a variable is out of scope")
        array, starts = self.cursors[cursor]
        least, most = self.integer(advance.amount, scope).hull(_START)
        low, high = self.travels.get(cursor.name, _START)
        count = times // starts
        self.travels[cursor.name] = Interval(low + least * count, high + most * count)
        if array:  # A pointer has to stay in its array even where it is not used.
            self.touch(Element(array, (cursor,), self.arrays[array].type), scope, 1)

    def counter_values(self, loop: Loop, scope: Scope) -> Interval:
        """The values of the counter in the body; requires that the loop ends."""
        type_ = loop.counter.type
        compared = common(type_, loop.bound.type)
        require(not compared.real, "a floating-point bound")
        start = wrapped(self.value_as(type_, loop.start, scope), type_)
        bound = wrapped(self.value_as(compared, loop.bound, scope), compared)
        if self.must_fill and loop.test != "!=":
            for limit, used_as in ((loop.start, type_), (loop.bound, compared)):
                exact = self.value(limit, scope)
                require(
                    exact.fits(limit.type) and exact.fits(used_as), "wrapping cuts a loop short"
                )
        rising = loop.step > 0
        if loop.test == "!=":
            require(abs(loop.step) == 1 and not loop.tests_last, "may step over its bound")
            require(bound.fits(type_) and not self.bounds_change, "may miss its bound")
            if not (start.high <= bound.low if rising else start.low >= bound.high):
                known = start.low == start.high and bound.low == bound.high
                require(known and rising and not type_.signed, "may not end")
                return Interval(start.low, bound.low + (1 << type_.bits) - 1)
        gap = 0 if loop.test in ("<=", ">=") else 1
        if rising:
            values = Interval(start.low, bound.high - gap)
        else:
            values = Interval(bound.low + gap, start.high)
        if start.low == start.high:
            spare = (values.high - values.low) % abs(loop.step)
            low, high = values
            values = Interval(low, high - spare) if rising else Interval(low + spare, high)
        if loop.tests_last:
            values = values.hull(start)
        tested = start
        if values.low <= values.high:
            tested = start.hull(Interval(values.low + loop.step, values.high + loop.step))
        require(tested.fits(type_) and tested.fits(compared), "the counter overflows")
        return values

    def narrow(self, condition: Expr, holds: bool, scope: Scope) -> bool:
        """Narrows `scope` by range tests on the names of `Let`s; false if no value is left."""
        if not isinstance(condition, Binary):
            return True
        operator, left, right = condition.operator, condition.left, condition.right
        if operator == ("&&" if holds else "||"):
            return self.narrow(left, holds, scope) and self.narrow(right, holds, scope)
        var = left.operand if isinstance(left, Cast) else left
        if operator not in _NEGATED or not isinstance(var, Var) or var not in self.named:
            return True
        compared = common(left.type, right.type)
        if var.type != I32 or compared.real or left.type.bits < 32:
            return True
        bound = wrapped(self.value_as(compared, right, scope), compared)
        low, high = scope[var.name]
        match operator if holds else _NEGATED[operator]:
            case "<" | "<=" as test if bound.fits(I32):
                high = min(high, bound.high - (test == "<"))
                low = low if compared.signed and left.type.signed else max(low, 0)
            case ">" | ">=" as test if compared.signed and left.type.signed:
                low = max(low, bound.low + (test == ">"))
        scope[var.name] = Interval(low, high)
        return low <= high

    def value(self, expr: Expr, scope: Scope) -> Interval:
        match expr:
            case Var():
                require(expr.name in scope, "a variable is out of scope")
                return scope[expr.name]
            case Const():
                return Interval(int(expr.value), int(expr.value))
            case Binary():
                return self.binary(expr, scope)
            case Element():
                self.touch(expr, scope, 1)
                return everything(expr.type)
            case Cast():
                return self.value_as(expr.type, expr.operand, scope)
            case Call():
                self.value_as(expr.type, expr.operand, scope)
                return everything(expr.type)
            case Lane():
                return self.value(expr.vector, scope)
            case Probe():
                return _BOOLEAN
            case Select():
                self.value(expr.condition, scope)
                arms = [
                    self.value_as(expr.type, arm, narrowed)
                    for arm, holds in ((expr.then, True), (expr.otherwise, False))
                    if self.narrow(expr.condition, holds, narrowed := dict(scope))
                ]
                return arms[0].hull(arms[-1])

    def value_as(self, type_: Type, expr: Expr, scope: Scope) -> Interval:
        return converted(self.value(expr, scope), expr.type, type_)

    def integer(self, expr: Expr, scope: Scope) -> Interval:
        require(not expr.type.real, "not an integer")
        return wrapped(self.value(expr, scope), expr.type)

    def binary(self, expr: Binary, scope: Scope) -> Interval:
        if expr.operator in (*COMPARISONS, "&&", "||"):
            self.value(expr.left, scope)
            self.value(expr.right, scope)
            return _BOOLEAN
        left = self.value_as(expr.type, expr.left, scope)
        right = self.value_as(expr.type, expr.right, scope)
        if expr.type.real:
            require(expr.operator in ("+", "-", "*", "/", "MIN", "MAX"), "not an integer")
            return left
        return intervals.apply(expr.operator, left, right, expr.type)

    def touch_run(self, first: Element, count: Expr, scope: Scope) -> None:
        elements = self.integer(count, scope)
        require(elements.low >= 0, "a negative count")
        self.touch(first, scope, max(elements.high, 1))

    def touch(self, element: Element, scope: Scope, count: int) -> None:
        """Records an access to `count` elements in a row."""
        found, array = self.found, self.arrays[element.array]
        spans = [self.integer(subscript, scope) for subscript in element.subscripts]
        spans[-1] = Interval(spans[-1].low, spans[-1].high + count - 1)
        for dimension, span in enumerate(spans):
            key = (array.name, dimension)
            found.subscripts[key] = span.hull(found.subscripts.get(key, span))
        rows = self.rows[array.name]
        if len(rows) < array.rank - 1:
            return
        in_row = all(s.low >= 0 and s.high < r.low for s, r in zip(spans[1:], rows, strict=True))
        found.leaves_row |= not in_row
        require(in_row or not (array.local or array.layout is Layout.ROWS), "leaves its row")
        if array.local:
            length = self.lengths[array.name]
            require(spans[0].low >= 0 and spans[0].high < length.low, "leaves a local array")
        if array.layout is Layout.TABLE:
            require(spans[0].low >= 0 and spans[0].high < TABLE_ROWS, "leaves its table")
        if array.has_brackets:
            offset = spans[0]
            for row, span in zip(rows, spans[1:], strict=True):
                corners = [index * length for index in offset for length in row]
                offset = Interval(min(corners) + span.low, max(corners) + span.high)
        else:
            offset = self.integer(array.flat_index(element.subscripts), scope)
            offset = Interval(offset.low, offset.high + count - 1)
        found.offsets[array.name] = offset.hull(found.offsets.get(array.name, offset))
