"""Prints kernels as C."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

from .scalars import F32
from .tree import (
    POKED,
    TABLE_ROWS,
    Array,
    Assign,
    Binary,
    Block,
    Call,
    Cast,
    Clear,
    Const,
    Copy,
    Element,
    Expr,
    Home,
    If,
    Kernel,
    Layout,
    Let,
    Loop,
    Poke,
    Return,
    Select,
    Stmt,
    Swap,
    Switch,
    Var,
)

# Declaring the few library functions costs far less than parsing their headers.
_PRELUDE = """\
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void *malloc(size_t), *calloc(size_t, size_t), free(void *), *memset(void *, int, size_t);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
double sqrt(double), fabs(double);
float sqrtf(float), fabsf(float);
uint64_t real_bits(double);
"""
_PRECEDENCE = {"*": 2, "/": 2, "%": 2, "+": 1, "-": 1}


def translation_unit(kernels: Sequence[Kernel]) -> str:
    """The kernels, and the table through which the driver calls them."""
    printers = [_Printer(kernel) for kernel in kernels]
    paired = {a.type.name for k in kernels for a in k.arrays if a.layout is Layout.PAIRS}
    lines = [_PRELUDE, *(f"struct {name}_pair {{ {name} x, y; }};" for name in sorted(paired))]
    for printer in printers:
        lines += [*printer.function(), ""]
    lines.append("#pragma clang optimize off")
    for printer in printers:
        lines += printer.entry()
    entries = ", ".join(f"enter_{kernel.name}" for kernel in kernels)
    lines.append(f"uint64_t (*const entries[])(const int64_t *, void **) = {{{entries}}};\n")
    return "\n".join(lines)


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


class _Printer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.arrays = {array.name: array for array in kernel.arrays}
        self.fields = {p.var.name for p in kernel.parameters if p.in_struct}
        self.fields |= {a.name for a in kernel.arrays if a.home is Home.FIELD}

    def passed(self, in_struct: bool) -> list[tuple[str, str]]:
        """The declaration and the entry's value of each field, or of each plain argument."""
        found = []
        for at, parameter in enumerate(self.kernel.parameters):
            var = parameter.var
            if parameter.in_struct == in_struct:
                value = f"p[{at}] / 7.0" if var.type.real else f"p[{at}]"
                found.append((f"{var.type.name} {var.name}", value))
        for at, array in enumerate(self.kernel.passed_arrays):
            if (array.home is Home.FIELD) == in_struct:
                value = array.name if array.layout is Layout.TABLE else f"a[{at}]"
                found.append((self.pointer(array), value))
        return found

    def arguments(self) -> list[tuple[str, str]]:
        kernel = self.kernel
        found = [(f"struct {kernel.name}_view *d", "&d")] if self.fields else []
        if var := kernel.aliased:
            aim = f"p[{len(kernel.parameters)}] ? &d.{var.name} : &({var.type.name}){{0}}"
            found.append((f"{var.type.name} *w", aim))
        return found + self.passed(in_struct=False)

    def entry(self) -> Iterator[str]:
        name = self.kernel.name
        yield f"static uint64_t enter_{name}(const int64_t *p, void **a) {{"
        yield from _indented(self.tables())
        if self.fields:
            values = ", ".join(value for _, value in self.passed(in_struct=True))
            yield f"  struct {name}_view d = {{{values}}};"
        yield f"  return {name}({', '.join(value for _, value in self.arguments())});"
        yield "}"

    def tables(self) -> Iterator[str]:
        """Fills the tables of row pointers, in the entry."""
        arrays = list(enumerate(self.kernel.passed_arrays))
        tables = [(at, array) for at, array in arrays if array.layout is Layout.TABLE]
        for at, parameter in enumerate(self.kernel.parameters if tables else ()):
            yield f"{parameter.var.type.name} {parameter.var.name} = p[{at}];"
        without_fields = copy(self)
        without_fields.fields = set()
        for at, array in tables:
            name, type_ = array.name, array.type.name
            stride = f"sizeof({type_}) * {without_fields.operand(array.rows[0])}"
            yield f"{type_} *{name}[{TABLE_ROWS}];"
            yield f"for (size_t row = 0; row < {TABLE_ROWS}; row++)"
            yield f"  {name}[row] = ({type_} *)((uintptr_t)a[{at}] + row * {stride});"

    def function(self) -> Iterator[str]:
        kernel = self.kernel
        if self.fields:
            fields = " ".join(f"{field};" for field, _ in self.passed(in_struct=True))
            yield f"struct {kernel.name}_view {{ {fields} }};"
        arguments = ", ".join(argument for argument, _ in self.arguments()) or "void"
        yield "__attribute__((noinline))"
        yield f"uint64_t {kernel.name}({arguments}) {{"
        yield from _indented(f"{var.type.name} {var.name} = 1;" for var in kernel.scalars)
        for array in kernel.arrays:
            if array.local:
                yield from _indented(self.allocation(array))
        yield from self.block(kernel.body)
        result = "0"
        for var in kernel.results:
            bits = f"real_bits({var.name})" if var.type.real else f"(uint64_t){var.name}"
            result = bits if result == "0" else f"({result}) * 31 + {bits}"
        yield from _indented(self.leave(result))
        yield "}"

    def leave(self, result: str) -> Iterator[str]:
        yield from (f"free({a.name});" for a in self.kernel.arrays if a.home is Home.HEAP)
        yield f"return {result};"

    def pointer(self, array: Array) -> str:
        name = f"*restrict {array.name}" if array.restrict else f"*{array.name}"
        if array.layout is Layout.PAIRS:
            return f"struct {array.type.name}_pair {name}"
        if array.layout is Layout.TABLE:
            return f"{array.type.name} *{name}"
        if array.layout is Layout.ROWS and array.rows:
            return f"{array.type.name} ({name}){self.brackets(array.rows)}"
        return f"{array.type.name} {name}"

    def allocation(self, array: Array) -> Iterator[str]:
        extents = (array.length, *array.rows)
        if array.home is Home.STACK:
            yield f"{array.type.name} {array.name}{self.brackets(extents)};"
            if array.zeroed:
                yield f"memset({array.name}, 0, sizeof {array.name});"
        else:
            size = " * ".join([f"sizeof({array.type.name})", *map(self.operand, extents)])
            call = f"calloc({size}, 1)" if array.zeroed else f"malloc({size})"
            yield f"{self.pointer(array)} = {call};"

    def block(self, block: Block) -> Iterator[str]:
        for statement in block:
            yield from _indented(self.statement(statement))

    def statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{self.expr(target)} = {self.expr(value)};"
            case Let(name, value):
                yield f"{name.type.name} {name.name} = {self.expr(value)};"
            case Loop():
                yield from self.loop(statement)
            case If(condition, then, otherwise):
                yield f"if ({self.expr(condition)}) {{"
                yield from self.block(then)
                if otherwise:
                    yield "} else {"
                    yield from self.block(otherwise)
                yield "}"
            case Switch(selector, cases, falls_through):
                yield f"switch ({self.expr(selector)}) {{"
                for label, case in enumerate(cases):
                    yield "default: {" if label == len(cases) - 1 else f"case {label}: {{"
                    yield from self.block(case)
                    yield "}" if falls_through and label == 0 else "} break;"
                yield "}"
            case Clear(target, byte, count):
                yield f"memset(&{self.expr(target)}, {byte}, {self.bytes(target, count)});"
            case Copy(function, target, source, count):
                size = self.bytes(target, count)
                yield f"{function}(&{self.expr(target)}, &{self.expr(source)}, {size});"
            case Swap(first, second):
                a, b = self.name(first), self.name(second)
                yield f"{{ void *old = {a}; {a} = {b}; {b} = old; }}"
            case Poke():
                yield f"*w = {POKED};"
            case Return():
                yield from self.leave("-1")

    def loop(self, loop: Loop) -> Iterator[str]:
        name = loop.counter.name
        declared = "" if loop.counter in self.kernel.scalars else f"{loop.counter.type.name} "
        start = f"{declared}{name} = {self.expr(loop.start)}"
        test = self.expr(Binary(loop.test, loop.counter, loop.bound))
        sign = "+" if loop.step > 0 else "-"
        step = f"{name}{sign}{sign}" if abs(loop.step) == 1 else f"{name} {sign}= {abs(loop.step)}"
        yield f"{start}; do {{" if loop.tests_last else f"for ({start}; {test}; {step}) {{"
        yield from self.block(loop.body)
        yield f"}} while ({step}, {test});" if loop.tests_last else "}"

    def bytes(self, element: Element, count: Expr) -> str:
        return f"sizeof({element.type.name}) * {self.operand(count)}"

    def brackets(self, subscripts: Iterable[Expr]) -> str:
        return "".join(f"[{self.expr(subscript)}]" for subscript in subscripts)

    def name(self, name: str) -> str:
        return f"d->{name}" if name in self.fields else name

    def operand(self, expr: Expr, precedence: int = 3) -> str:
        """`expr`, in parentheses unless it binds at least as tightly as `precedence`."""
        loose = isinstance(expr, Select) or (
            isinstance(expr, Binary)
            and expr.operator not in ("MIN", "MAX")
            and _PRECEDENCE.get(expr.operator, 0) < precedence
        )
        return f"({self.expr(expr)})" if loose else self.expr(expr)

    def expr(self, expr: Expr) -> str:
        match expr:
            case Const(value, type_):
                return f"{value}f" if type_ == F32 else str(value)
            case Var(name):
                return self.name(name)
            case Element(name, subscripts, _, member):
                array = self.arrays[name]
                if not array.has_brackets:
                    subscripts = (array.flat_index(subscripts),)
                suffix = f".{'xy'[member]}" if array.layout is Layout.PAIRS else ""
                return f"{self.name(name)}{self.brackets(subscripts)}{suffix}"
            case Cast(type_, operand):
                return f"({type_.name}){self.operand(operand)}"
            case Binary("MIN" | "MAX" as macro, left, right):
                return f"{macro}({self.expr(left)}, {self.expr(right)})"
            case Binary(operator, left, right):
                level = _PRECEDENCE.get(operator, 0)
                first, second = self.operand(left, max(level, 1)), self.operand(right, level + 1)
                return f"{first} {operator} {second}"
            case Select(condition, then, otherwise):
                return f"{self.operand(condition)} ? {self.expr(then)} : {self.operand(otherwise)}"
            case Call(function, operand, type_):
                return f"{function}{'f' if type_ == F32 else ''}({self.expr(operand)})"
