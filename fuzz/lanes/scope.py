"""The names that a generated statement can use, and the arrays of its program."""

from dataclasses import dataclass, field, replace
from random import Random

INTEGERS = ("i8", "u8", "i16", "u16", "i32", "i32", "i32", "u32", "i64", "u64")
REALS = ("f32", "f64")


@dataclass(frozen=True)
class Value:
    text: str
    type: str


@dataclass(frozen=True)
class Subscript:
    """`text` is at least 0, and less than `limit`."""

    text: str
    limit: str


@dataclass
class Array:
    """Any content but data stays below `w`, whatever is stored in it."""

    name: str
    type: str
    content: str
    limits: set[str] = field(default_factory=set)

    def at(self, subscript: Subscript, macro: str = "AT") -> Value:
        self.limits.add(subscript.limit)
        return Value(f"{macro}({self.name}[{subscript.text}])", self.type)


@dataclass(frozen=True)
class Scratch:
    """The cells below `limit` may be read. `array` is `None` for one that the kernel declares."""

    name: str
    type: str
    limit: str
    array: Array | None

    def at(self, subscript: str, macro: str = "AT") -> Value:
        if self.array:
            return self.array.at(Subscript(subscript, self.limit), macro)
        return Value(f"{self.name}[{subscript}]", self.type)


@dataclass
class Program:
    """`before` and `after` are the lines around the kernel's loop."""

    rng: Random
    forms: set[str]
    types: tuple[str, ...]
    index_type: str
    arrays: list[Array] = field(default_factory=list)
    inputs: list[Array] = field(default_factory=list)
    outputs: list[tuple[Array, str]] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    declared: dict[str, str] = field(default_factory=dict)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def type(self) -> str:
        return self.rng.choice(self.types)

    def name(self, prefix: str, type_: str) -> str:
        name = f"{prefix}{len(self.declared)}"
        self.declared[name] = type_
        return name

    def array(self, prefix: str, type_: str, content: str = "") -> Array:
        content = content or ("REALS" if type_ in REALS else "INTEGERS")
        self.arrays.append(Array(self.name(prefix, f"{type_} *"), type_, content))
        return self.arrays[-1]

    def input(self, content: str = "") -> Array:
        """An array of data, or else of this content, that the kernel only reads."""
        contents = (content,) if content else ("REALS", "INTEGERS")
        known = [own for own in self.inputs if own.content in contents]
        if known and self.chance(len(known) / (2 if content else 5)):
            return self.rng.choice(known)
        self.inputs.append(self.array("a", self.index_type if content else self.type(), content))
        return self.inputs[-1]

    def state(self, type_: str, start: str) -> Value:
        """A variable that outlives the loop, and whose last value is compared."""
        state = Value(self.name("s", type_), type_)
        self.before.append(f"{type_} {state.text} = {start};")
        result = self.array("r", type_).at(Subscript("0", "1"), "OUT")
        self.after.append(f"{result.text} = {state.text};")
        return state


@dataclass(frozen=True)
class Scope:
    """`counters` starts with `i`, which counts the outer loop. `jumps` are statements."""

    program: Program
    counters: tuple[Subscript, ...]
    values: tuple[Value, ...] = ()
    variables: tuple[Value, ...] = ()
    scratch: tuple[Scratch, ...] = ()
    jumps: tuple[str, ...] = ()
    depth: int = 0
    loops: int = 0
    in_helper: bool = False

    def with_value(self, value: Value) -> "Scope":
        return replace(self, values=(*self.values, value))

    def with_variable(self, value: Value) -> "Scope":
        return replace(self.with_value(value), variables=(*self.variables, value))

    def with_counter(self, counter: Subscript) -> "Scope":
        return replace(self, counters=(*self.counters, counter))

    def deeper(self) -> "Scope":
        return replace(self, depth=self.depth + 1)
