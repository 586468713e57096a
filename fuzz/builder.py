"""The random parts from which every shape of kernel is put together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from .scalars import (
    F32,
    F32X4,
    F64,
    F64X2,
    I8,
    I16,
    I32,
    I32X4,
    I64,
    U8,
    U16,
    U32,
    U32X4,
    U64,
    Type,
    common,
    unsigned,
)
from .tree import (
    COMPARISONS,
    Array,
    Assign,
    Binary,
    Block,
    Call,
    Chain,
    Const,
    Element,
    Expr,
    Home,
    If,
    Kernel,
    Lane,
    Layout,
    Loop,
    Parameter,
    Probe,
    Return,
    Role,
    Select,
    Stmt,
    Var,
    binary,
    cast,
)

T = TypeVar("T")
_COUNTER_TYPES = (I32, I64, U32, U64, I16, U16, I8, U8)
_INTEGER_TYPES = {U32: 6, I32: 3, U64: 2, I64: 1, I16: 1, U8: 1}
_PROBES = {"IN_OWN_FRAME": 2, "IN_OWN_THREAD": 1, "HELPER_IN_OWN_THREAD": 1}
_PREFIXES = {
    Role.SIZE: "n",
    Role.STEPS: "steps",
    Role.WINDOW: "r",
    Role.ORIGIN: "first",
    Role.STRIDE: "ld",
    Role.SPACING: "step",
    Role.PITCH: "pitch",
    Role.DIVISOR: "q",
    Role.LIMIT: "limit",
    Role.VALUE: "alpha",
}


@dataclass(frozen=True)
class Axis:
    """A loop that has no body yet. Whatever its counter does, `index` lies in [`low`, `size`)."""

    loop: Loop
    index: Expr
    low: int
    size: Expr


def nest(axes: Sequence[Axis], *body: Stmt) -> Stmt:
    """The loops of `axes`, outermost first, around `body`."""
    for axis in reversed(axes):
        body = (replace(axis.loop, body=body),)
    (statement,) = body
    return statement


class Builder:
    """Collects the declarations of one kernel, and draws its loops, conditions and values.

    `oddness` scales the chance of every unusual construct, so that some kernels are as plain as
    a textbook's and others are odd throughout.
    """

    def __init__(self, rng: Random, fortran: bool) -> None:
        self.rng = rng
        self.fortran = fortran
        self.oddness = self.weighted({0.15: 3, 0.6: 4, 1.0: 3, 2.0: 1})
        self.data_type = self.weighted({F64: 8, F32: 6} | _INTEGER_TYPES)
        self.index_type = self.weighted({I32: 11, I64: 3, U64: 3, U32: 3})
        self.layout = self.weighted({Layout.FLAT: 3, Layout.ROWS: 2})
        if fortran:
            self.data_type, self.index_type = self.pick(F64, F32), self.pick(I32, I32, I64)
        elif self.chance(0.05):
            self.data_type = self.pick(F32X4, F64X2, U32X4)
        self.uses_struct = self.only_in_c(0.15)
        self.uses_tables = self.only_in_c(0.15)
        self.uses_helpers = self.only_in_c(0.08)
        self.uses_probes = self.only_in_c(0.07)
        self.uses_lanes = self.only_in_c(0.04)
        self.uses_records = self.chance(0.06)
        self.chain = self.weighted({Chain.NONE: 4, Chain.COUNTED: 1, Chain.CHECKED: 1})
        self.restrict = self.chance(0.3)
        self.parameters: list[Parameter] = []
        self.arrays: list[Array] = []
        self.scalars: list[Var] = []
        self.results: list[Var] = []
        self.twins: dict[str, str] = {}
        self.aliased: Var | None = None
        self._counts: dict[str, int] = {}

    def kernel(self, name: str, body: Block) -> Kernel:
        return Kernel(
            name,
            tuple(self.parameters),
            tuple(self.arrays),
            tuple(self.scalars),
            tuple(self.results),
            body,
            self.aliased,
            fortran=self.fortran,
        )

    # Chance.

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def only_in_c(self, probability: float) -> bool:
        return not self.fortran and self.chance(probability)

    def odd(self, probability: float) -> bool:
        return self.chance(probability * self.oddness)

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def weighted(self, weights: dict[T, int]) -> T:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    # Declarations.

    def fresh(self, prefix: str, type_: Type) -> Var:
        self._counts[prefix] = self._counts.get(prefix, -1) + 1
        return Var(f"{prefix}{self._counts[prefix]}", type_)

    def parameter(self, role: Role, type_: Type | None = None) -> Var:
        usual = self.pick(I32, I64, U32) if self.odd(0.06) else self.index_type
        var = self.fresh(_PREFIXES[role], type_ or usual)
        self.parameters.append(Parameter(var, role, self.uses_struct and self.chance(0.8)))
        return var

    def shared(self, role: Role, type_: Type) -> Var:
        """The one parameter of this role and type."""
        known = [p.var for p in self.parameters if (p.role, p.var.type) == (role, type_)]
        return known[0] if known else self.parameter(role, type_)

    def known_sizes(self) -> list[Var]:
        return [p.var for p in self.parameters if p.role is Role.SIZE and not p.var.type.is_vector]

    def size(self) -> Expr:
        known = self.known_sizes()
        if self.uses_lanes and self.chance(0.6):
            sizes, divisors = self.shared(Role.SIZE, I32X4), self.shared(Role.DIVISOR, I32X4)
            return Lane(binary(self.pick("/", "/", "+"), sizes, divisors), self.rng.randrange(4))
        if self.odd(0.06):
            return Const(self.pick(3, 8, 17, 24, 33))
        if len(known) >= 3 or (known and self.chance(0.25)):
            return self.pick(*known)
        return self.parameter(Role.SIZE)

    def scalar(self, live: bool = False, type_: Type | None = None) -> Var:
        var = self.fresh("s", type_ or self.data_type)
        self.scalars.append(var)
        if live or self.odd(0.3):
            self.results.append(var)
        return var

    def array(self, rank: int, type_: Type | None = None, records: bool = True) -> Array:
        """An array that the caller passes in. `storage` gives it row lengths later."""
        if not type_ and not self.data_type.is_vector and self.odd(0.08):
            type_ = self.pick(F32, F64) if self.data_type.real else self.weighted(_INTEGER_TYPES)
        array = Array(self._array_name(), type_ or self.data_type, rank, self.layout)
        if records and (self.chance(0.7) if self.uses_records else self.odd(0.04)):
            array = replace(array, layout=Layout.RECORDS, fields=self.pick(2, 2, 3, 4))
        elif rank == 2 and self.uses_tables and self.chance(0.8):
            array = replace(array, layout=Layout.TABLE, chain=self.chain)
        if self.uses_struct and array.layout is not Layout.ROWS:
            array = replace(array, home=Home.FIELD)
        elif self.fortran or (self.restrict and self.chance(0.9)):
            array = replace(array, restrict=True)
        self.arrays.append(array)
        return array

    def twin(self, array: Array) -> Array:
        """Another array of the same type and row lengths."""
        twin = replace(array, name=self._array_name())
        self.twins[twin.name] = array.name
        self.arrays.append(twin)
        return twin

    def temporary(self, *extents: Expr) -> Array:
        """An array for intermediate values, which the caller writes before it reads them."""
        home = self.weighted({Home.HEAP: 5, Home.STACK: 3, Home.ARGUMENT: 2})
        if home is Home.ARGUMENT:
            return self.array(len(extents), self.data_type, records=False)
        if home is Home.STACK:
            fixed = self.chance(0.5) and len(extents) < 3
            extents = tuple(Const(48) if fixed else extent + 1 for extent in extents)
        layout = Layout.ROWS if home is Home.STACK else self.layout
        array = Array(self._array_name(), self.data_type, len(extents), layout, home)
        # Fortran has no MemorySanitizer to keep the shrinker from reading what was not written.
        zeroed = self.fortran or self.chance(0.1)
        array = replace(array, length=extents[0], rows=extents[1:], zeroed=zeroed)
        self.arrays.append(array)
        return array

    def _array_name(self) -> str:
        return chr(ord("A") + len(self.arrays))

    # Loops.

    def axis(
        self,
        size: Expr,
        low: int = 0,
        trim: int = 0,
        outer: Sequence[Axis] = (),
        whole: bool = False,
    ) -> Axis:
        """A loop over [low, size - trim). Unless `whole`, it may be strided or cut short."""
        start: Expr = Const(low)
        end = size - trim
        step = 1
        if not whole:
            if outer and self.odd(0.25):
                start, end = self._slanted(start, end, self.pick(*outer).index + low)
            elif self.odd(0.06):
                divisor = self.pick(Const(2), Const(3), None)
                end = binary("/", end, divisor or self.shared(Role.DIVISOR, self.index_type))
            if self.odd(0.1):
                step = self.pick(2, 2, 3, 4)
        return replace(self.between(start, end, size, step, whole), low=low)

    def _slanted(self, start: Expr, end: Expr, other: Expr) -> tuple[Expr, Expr]:
        """Triangular or banded bounds within [start, end)."""
        match self.rng.randrange(4):
            case 0:
                return other + self.pick(0, 1), end
            case 1:
                return other, binary("MIN", end, other + self.pick(2, 5, 9))
            case _:
                return start, binary("MIN", end, other + self.pick(0, 1))

    def between(
        self, start: Expr, end: Expr, size: Expr, step: int = 1, whole: bool = False
    ) -> Axis:
        """A loop over [start, end) in any direction, with any type and origin of counter."""
        type_ = self.pick(*_COUNTER_TYPES) if self.odd(0.12) else self.index_type
        counter = self.fresh("i", type_)
        if self.odd(0.04):
            self.scalars.append(counter)
            self.results.append(counter)
        index: Expr = counter
        rectangular = isinstance(start, Const) and end == size
        may_differ = step == 1 and rectangular and self.odd(0.1)
        if self.odd(0.1):
            origin = self.shared(Role.ORIGIN, type_)
            start, end, index = origin + start, origin + end, counter - origin
            if not type_.signed and step == 1 and rectangular and self.chance(0.6):
                loop = Loop(counter, start, "!=", cast(type_, end), 1)
                return Axis(loop, cast(type_, index), 0, size)
        if self.odd(0.14):
            if common(type_, start.type).signed and type_.signed and end.type.signed:
                return Axis(Loop(counter, end - 1, ">=", start, -step), index, 0, size)
            return Axis(Loop(counter, end, ">", start, -1), index - 1, 0, size)
        if may_differ:
            return Axis(Loop(counter, start, "!=", end, 1), index, 0, size)
        loop = Loop(counter, start, "<", end, step, tests_last=not whole and self.odd(0.04))
        if end.type.signed and type_.signed and self.odd(0.1):
            loop = replace(loop, test="<=", bound=end - 1)
        return Axis(loop, index, 0, size)

    def axes(self, *sizes: Expr, low: int = 0, trim: int = 0, whole: bool = False) -> list[Axis]:
        """One loop inside the other for each size."""
        axes: list[Axis] = []
        for size in sizes:
            axes.append(self.axis(size, low, trim, axes, whole))
        return axes

    # Subscripts and conditions.

    def at(self, array: Array, *subscripts: Axis | Expr) -> Element:
        indices = tuple(s.index if isinstance(s, Axis) else s for s in subscripts)
        return Element(array.name, indices, array.type, self.rng.randrange(array.fields))

    def near(self, array: Array, *axes: Axis) -> Element:
        """`array` at `axes`, now and then with a disturbed subscript."""
        return self.at(array, *(self.subscript(a, axes) if self.odd(0.08) else a for a in axes))

    def subscript(self, axis: Axis, others: Sequence[Axis]) -> Expr:
        """A function of `axis` that is not negative."""
        index = axis.index
        match self.rng.randrange(16):
            case 0 | 1:
                return axis.size - 1 - index
            case 2:
                return index * self.pick(2, 3) + self.pick(0, 1)
            case 3 | 4:
                return index + self.pick(*others).index
            case 5:
                return binary(self.pick("/", "%", ">>"), index + self.pick(0, 1), self.pick(2, 3))
            case 6:
                return self.pick(binary("&", index, 7), cast(U8, index + 250))
            case 7:
                return self.pick(binary("MIN", index + 1, axis.size - 1), Const(0), Const(1))
            case 8:
                return index + self.shared(Role.WINDOW, self.index_type)
            case 9:
                return binary("%", cast(I32, index) - 5, 3) + 2
            case 10:
                return self.neighbour(axis, Const(self.pick(-1, 1)))
            case _:
                return index + self.rng.randint(-axis.low, 2)

    def neighbour(self, axis: Axis, distance: Expr) -> Expr:
        """`axis` moved by `distance`, and then clamped or wrapped into its range."""
        place, size = cast(I32, axis.index) + distance, cast(I32, axis.size)
        if self.chance(0.5):
            return binary("MAX", binary("MIN", place, size - 1), 0)
        forward = isinstance(distance, Const) and distance.value >= 0 and self.chance(0.7)
        if self.chance(0.3):
            place, size = axis.index + distance, axis.size
        return binary("%", place if forward else place + size, size)

    def looked_up(self, axis: Axis) -> Expr:
        """A small subscript that is read from a table."""
        table = self.array(1, I32 if self.fortran else self.pick(U8, I32, U32))
        return binary("&", self.at(table, axis), self.pick(3, 7, 15))

    def affine_condition(self, axes: Sequence[Axis]) -> Expr:
        first, second = self.pick(*axes), self.pick(*axes)
        i, j = first.index, second.index
        match self.rng.randrange(8):
            case 0:
                shifted = cast(I32, i) - self.pick(0, 3, 7)
                return binary("==", binary("%", shifted, self.pick(2, 3)), self.pick(0, 0, 1, -1))
            case 1:
                return binary("&", i + j if first != second else i, self.pick(1, 2, 3))
            case 2:
                window = self.pick(Const(5), Const(16), first.size)
                test = self.pick("<", "<=", ">", ">=")
                return binary(test, cast(U32, i - self.pick(1, 2, 6)), cast(U32, window))
            case 3:
                parts = self.affine_condition(axes), self.affine_condition(axes)
                return binary(self.pick("&&", "||"), *parts)
            case 4:
                return binary(self.pick("<", ">="), i + j, first.size)
            case 5:
                return binary(self.pick("<", ">"), binary("/", cast(I32, i) - 9, 4), -1)
            case _:
                other = j + self.pick(0, 0, 1) if first != second else Const(self.pick(0, 2, 9))
                return binary(self.pick(*COMPARISONS), i, other)

    def any_lane(self, value: Expr) -> Expr:
        return Lane(value, self.rng.randrange(value.type.lanes)) if value.type.is_vector else value

    def data_condition(self, value: Expr) -> Expr:
        value = self.any_lane(value)
        if value.type.real:
            return binary(self.pick("<", ">"), value, Const(0.375, value.type))
        return binary("&", value, self.pick(1, 4, 6))

    def guarded(self, axes: Sequence[Axis], statement: Assign) -> Block:
        """`statement`, now and then under a condition or behind a bounds check."""
        if self.odd(0.1):
            return (If(self.affine_condition(axes), (statement,)),)
        if self.odd(0.04):
            return (If(self.data_condition(statement.target), (statement,)),)
        if self.odd(0.05):
            return (self.bounds_check(axes), statement)
        return (statement,)

    def bounds_check(self, axes: Sequence[Axis]) -> Stmt:
        index = axes[-1].index
        if len(axes) > 1 and self.chance(0.6):
            index = axes[-2].index * axes[-1].size + index
        limit = self.shared(Role.LIMIT, self.pick(U64, unsigned(self.index_type)))
        return If(binary(">=", cast(limit.type, index), limit), (Return(),))

    # Values.

    def constant(self) -> Expr:
        type_ = self.data_type
        if self.chance(0.2):
            return self.shared(Role.VALUE, type_)
        if type_.real:
            return Const(self.pick(0.25, 0.5, 0.75, 0.375, -0.625), type_)
        return Const(self.pick(3, 5, 7, 13, 31))

    def zero(self) -> Expr:
        return Const(0.0, self.data_type) if self.data_type.real else Const(0)

    def combine(self, operator: str, left: Expr, right: Expr) -> Expr:
        """Arithmetic on data, made unsigned where it could overflow."""
        type_ = common(left.type, right.type)
        narrow = all(side.type in (I8, U8, I16) for side in (left, right))
        if operator in ("+", "-", "*") and type_.signed and not type_.real and not narrow:
            left = cast(unsigned(type_), left)
        return Binary(operator, left, right)

    def scaled(self, value: Expr) -> Expr:
        return self.combine("*", value, self.constant())

    def blend(self, *values: Expr) -> Expr:
        """An expression in which every one of `values` matters."""
        result = self.unary(values[0])
        for value in values[1:]:
            usual = self.pick("+", "+", "+", "-", "*" if self.data_type.real else "^")
            operator = self.pick("MIN", "MAX", "*") if self.odd(0.08) else usual
            result = self.combine(operator, result, self.unary(value))
        return self.scaled(result) if self.chance(0.6) or len(values) > 2 else result

    def unary(self, value: Expr) -> Expr:
        if self.uses_probes and self.chance(0.4):
            return self.combine("+", value, cast(value.type, Probe(self.weighted(_PROBES))))
        if self.uses_helpers and not value.type.is_vector and self.chance(0.4):
            if value.type.real:
                return Call("damped", value, value.type)
            return Call("scrambled", value, U32)
        if not self.odd(0.1):
            return value
        if self.chance(0.25):
            return Select(self.data_condition(value), value, self.constant())
        if value.type.real:
            return Call(self.pick("sqrt", "sqrt", "fabs"), value, value.type)
        return binary(self.pick("/", "%", ">>"), value, self.pick(3, 7))

    def accumulate(self, target: Var | Element, term: Expr, operator: str = "") -> Assign:
        """Adds `term` to `target`; now and then in a way that shows the order in integers too."""
        if self.uses_probes or self.uses_helpers:
            term = self.unary(term)
        kept = self.scaled(target) if self.odd(0.15) else target
        return Assign(target, self.combine(operator or self.pick("+", "+", "-"), kept, term))
