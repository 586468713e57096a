"""The immutable syntax tree of a kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from .scalars import I32, Type, common, promoted

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
POKED = 2
"""The value that `Poke` stores."""
TABLE_ROWS = 512
"""The entries in a table of row pointers."""


class Arithmetic:
    """Lets subscripts and bounds be written with Python's operators."""

    def __add__(self, other: Expr | int) -> Expr:
        return binary("+", self, other)

    def __sub__(self, other: Expr | int) -> Expr:
        return binary("-", self, other)

    def __mul__(self, other: Expr | int) -> Expr:
        return binary("*", self, other)


@dataclass(frozen=True)
class Const(Arithmetic):
    value: int | float
    type: Type = I32


@dataclass(frozen=True)
class Var(Arithmetic):
    """A parameter, a loop counter or a local scalar."""

    name: str
    type: Type


@dataclass(frozen=True)
class Element(Arithmetic):
    """An array element; `member` picks the field of a record, modulo their number."""

    array: str
    subscripts: tuple[Expr, ...]
    type: Type
    member: int = 0


@dataclass(frozen=True)
class Cast(Arithmetic):
    type: Type
    operand: Expr


@dataclass(frozen=True)
class Binary(Arithmetic):
    """One of C's binary operators, `MIN` or `MAX`."""

    operator: str
    left: Expr
    right: Expr

    @cached_property
    def type(self) -> Type:
        if self.operator in (*COMPARISONS, "&&", "||"):
            return I32
        if self.operator in ("<<", ">>"):
            return promoted(self.left.type)
        return common(self.left.type, self.right.type)


@dataclass(frozen=True)
class Select(Arithmetic):
    condition: Expr
    then: Expr
    otherwise: Expr

    @cached_property
    def type(self) -> Type:
        return common(self.then.type, self.otherwise.type)


@dataclass(frozen=True)
class Call(Arithmetic):
    """A function of `math.h` or a `const` helper, named without the suffix for `float`."""

    function: str
    operand: Expr
    type: Type


@dataclass(frozen=True)
class Lane(Arithmetic):
    vector: Expr
    index: int

    @property
    def type(self) -> Type:
        return self.vector.type.lane


@dataclass(frozen=True)
class Probe(Arithmetic):
    """A macro of `prelude.h` that is 1 in the kernel's own frame and thread, and else 0."""

    macro: str
    type: Type = I32


Expr = Const | Var | Element | Cast | Binary | Select | Call | Lane | Probe


def binary(operator: str, left: Arithmetic | int, right: Arithmetic | int) -> Expr:
    """`left operator right`, without the operations that plainly do nothing."""
    x, y = (Const(side) if isinstance(side, int) else side for side in (left, right))
    assert isinstance(x, Expr) and isinstance(y, Expr)
    if (operator, y) in (("+", Const(0)), ("-", Const(0)), ("*", Const(1))):
        return x
    if (operator, x) == ("+", Const(0)):
        return y
    if operator == "+" and isinstance(y, Const) and y.value < 0:
        return Binary("-", x, Const(-y.value, y.type))
    return Binary(operator, x, y)


def cast(type_: Type, operand: Expr) -> Expr:
    return operand if operand.type == type_ else Cast(type_, operand)


@dataclass(frozen=True)
class Assign:
    target: Var | Element
    value: Expr


@dataclass(frozen=True)
class Let:
    """Names a value for the rest of its block; nothing assigns to the name."""

    name: Var
    value: Expr


@dataclass(frozen=True)
class Cursor:
    """Starts an index at 0 for the rest of its block. With `array`, C spells it as a pointer."""

    name: Var
    array: str = ""


@dataclass(frozen=True)
class Advance:
    """Moves a cursor. Neither `amount` nor any loop's bound depends on a cursor."""

    cursor: Var
    amount: Expr


@dataclass(frozen=True)
class Loop:
    """`for (counter = start; counter test bound; counter += step)`, or the same as a do-while."""

    counter: Var
    start: Expr
    test: str
    bound: Expr
    step: int
    body: Block = ()
    tests_last: bool = False


@dataclass(frozen=True)
class If:
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Switch:
    """Cases 0, 1, ... with the last as the default; case 0 may fall through."""

    selector: Expr
    cases: tuple[Block, ...]
    falls_through: bool


@dataclass(frozen=True)
class Clear:
    """`memset` of `count` elements."""

    target: Element
    byte: int
    count: Expr


@dataclass(frozen=True)
class Copy:
    """`memcpy` or `memmove` of `count` elements."""

    function: str
    target: Element
    source: Element
    count: Expr


@dataclass(frozen=True)
class Swap:
    """Exchanges the pointers to two arrays."""

    first: str
    second: str


@dataclass(frozen=True)
class Poke:
    """Stores `POKED` through a pointer that some inputs aim at `Kernel.aliased`."""


@dataclass(frozen=True)
class Return:
    """Leaves the kernel early."""


Stmt = Assign | Let | Cursor | Advance | Loop | If | Switch | Clear | Copy | Swap | Poke | Return
Block = tuple[Stmt, ...]


class Role(Enum):
    """What a parameter means, which decides the values that inputs give it."""

    SIZE = auto()
    STEPS = auto()
    WINDOW = auto()
    ORIGIN = auto()
    STRIDE = auto()
    SPACING = auto()  # A step, a dilation or an increment, which is most often 1.
    PITCH = auto()  # One of several strides that may nest in any order.
    DIVISOR = auto()
    LIMIT = auto()
    VALUE = auto()


@dataclass(frozen=True)
class Parameter:
    """Lane 1 of a vector holds one more than the input's value, and the others hold that value.

    The `extent` of a pitch names the size that bounds the subscript which it multiplies.
    """

    var: Var
    role: Role
    in_struct: bool = False
    extent: str = ""


class Layout(Enum):
    FLAT = auto()  # A[i * m + j]
    ROWS = auto()  # A[i][j]
    RECORDS = auto()  # A[i * m + j].x
    TABLE = auto()  # A[i][j], where A[i] is a pointer to row i of a flat array


class Chain(Enum):
    """How a loop over the rows of a table gets from one to the next."""

    NONE = auto()  # It indexes the table.
    COUNTED = auto()  # It follows the links of a list.
    CHECKED = auto()  # It also stops at a null link.


class Home(Enum):
    ARGUMENT = auto()
    FIELD = auto()
    HEAP = auto()
    STACK = auto()
    STATIC = auto()
    GLOBAL = auto()
    THREAD = auto()


@dataclass(frozen=True)
class Array:
    """`rows` holds the lengths of all dimensions but the first; a local has that in `length`.

    The caller reads the address of a `held` argument from a global variable for each call, so the
    optimizer cannot tell that two calls get the same one.
    """

    name: str
    type: Type
    rank: int
    layout: Layout = Layout.FLAT
    home: Home = Home.ARGUMENT
    rows: tuple[Expr, ...] = ()
    length: Expr = Const(0)
    zeroed: bool = False
    restrict: bool = False
    fields: int = 2
    chain: Chain = Chain.NONE
    held: bool = False

    @property
    def local(self) -> bool:
        return self.home in (Home.HEAP, Home.STACK)

    @property
    def at_file_scope(self) -> bool:
        return self.home in (Home.STATIC, Home.GLOBAL, Home.THREAD)

    @property
    def is_list(self) -> bool:
        return self.layout is Layout.TABLE and self.chain is not Chain.NONE

    @property
    def capacity(self) -> int:
        """The elements of an array at file scope."""
        return 1 << (10 if self.rank == 1 else 15)

    @property
    def values_per_element(self) -> int:
        return self.fields if self.layout is Layout.RECORDS else 1

    @property
    def element_size(self) -> int:
        return self.type.size * self.values_per_element

    @property
    def has_brackets(self) -> bool:
        """Whether each subscript is written in brackets of its own."""
        return self.layout in (Layout.ROWS, Layout.TABLE)

    def flat_index(self, subscripts: tuple[Expr, ...]) -> Expr:
        index = subscripts[0]
        for row, subscript in zip(self.rows, subscripts[1:], strict=True):
            index = index * row + subscript
        return index


@dataclass(frozen=True)
class Kernel:
    """A function. Its `scalars` start at 1, and it returns a hash of those in `results`.

    Unless `second_call` is `None`, the function is inlined twice into a caller. Each pair in it
    names a dummy and the argument that it gets the second time; together they are a permutation.
    """

    name: str
    parameters: tuple[Parameter, ...]
    arrays: tuple[Array, ...]
    scalars: tuple[Var, ...]
    results: tuple[Var, ...]
    body: Block
    aliased: Var | None = None
    second_call: tuple[tuple[str, str], ...] | None = None
    fortran: bool = False

    @property
    def passed_arrays(self) -> list[Array]:
        """The arrays whose contents come from the driver and go back to it."""
        return [array for array in self.arrays if not array.local]

    @property
    def has_uninitialized_array(self) -> bool:
        return any(array.local and not array.zeroed for array in self.arrays)


def walk(node: object) -> Iterator[Expr | Stmt]:
    """Every expression and statement in a node or in nested tuples of nodes."""
    if isinstance(node, tuple):
        for item in node:
            yield from walk(item)
    elif isinstance(node, Expr | Stmt):
        yield node
        yield from walk(tuple(vars(node).values()))


def without_unused(kernel: Kernel) -> Kernel:
    """`kernel` less the declarations that its body does not need."""
    nodes = set(walk(kernel.body))
    exchanged = {dummy for dummy, _ in kernel.second_call or ()}
    nodes |= {p.var for p in kernel.parameters if p.var.name in exchanged}
    names = {node.array for node in nodes if isinstance(node, Element | Cursor)}
    names |= {name for n in nodes if isinstance(n, Swap) for name in (n.first, n.second)}
    arrays = tuple(array for array in kernel.arrays if array.name in names | exchanged)
    aliased = kernel.aliased if Poke() in nodes else None
    nodes |= set(walk((aliased, *((array.length, array.rows) for array in arrays))))
    return replace(
        kernel,
        arrays=arrays,
        aliased=aliased,
        parameters=tuple(p for p in kernel.parameters if p.var in nodes),
        scalars=tuple(var for var in kernel.scalars if var in nodes),
        results=tuple(var for var in kernel.results if var in nodes),
    )
