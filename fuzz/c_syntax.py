"""Prints the statements and expressions of a kernel as C."""

from collections.abc import Iterable, Iterator

from .scalars import F32
from .tree import (
    POKED,
    Advance,
    Assign,
    Binary,
    Block,
    Call,
    Cast,
    Chain,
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
    Poke,
    Probe,
    Return,
    Select,
    Stmt,
    Swap,
    Switch,
    Var,
    walk,
)

FIELD_NAMES = "xyzw"
_PRECEDENCE = {"*": 2, "/": 2, "%": 2, "+": 1, "-": 1}
_ELEMENTWISE = {"sqrt": "__builtin_elementwise_sqrt", "fabs": "__builtin_elementwise_abs"}


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


class Syntax:
    """`fields` holds the names that are reached through the struct `d`."""

    def __init__(self, kernel: Kernel, fields: set[str]) -> None:
        self.kernel = kernel
        self.arrays = {array.name: array for array in kernel.arrays}
        self.fields = fields
        # The node of a list that stands for a row, by array and subscript, inside its loop.
        self.cursors: dict[tuple[str, Expr], str] = {}
        # The array that each walking pointer is in.
        self.pointers = {
            n.name: n.array for n in walk(kernel.body) if isinstance(n, Cursor) and n.array
        }

    def leave(self, result: str) -> Iterator[str]:
        yield from (f"free({a.name});" for a in self.kernel.arrays if a.home is Home.HEAP)
        yield f"return {result};"

    def block(self, block: Block) -> Iterator[str]:
        for statement in block:
            yield from indented(self.statement(statement))

    def statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{self.expr(target)} = {self.expr(value)};"
            case Let(name, value):
                yield f"{name.type.name} {name.name} = {self.expr(value)};"
            case Cursor(name, ""):
                yield f"{name.type.name} {name.name} = 0;"
            case Cursor(name, array):
                yield f"{self.arrays[array].type.name} *{name.name} = {self.name(array)};"
            case Advance(cursor, amount):
                yield f"{cursor.name} += {self.expr(amount)};"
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
        walked = self.walked_lists(loop)
        for list_ in walked:
            node = self.cursors[list_, loop.counter] = f"{list_}_at_{name}"
            link = f"struct {self.arrays[list_].type.name}_link"
            yield f"{link} *{node} = {self.name(list_)} + {self.expr(loop.start)};"
            step += f", {node} = {node}->next"
            if self.arrays[list_].chain is Chain.CHECKED:
                test = f"{node} && {test}"
        yield f"{start}; do {{" if loop.tests_last else f"for ({start}; {test}; {step}) {{"
        yield from self.block(loop.body)
        yield f"}} while ({step}, {test});" if loop.tests_last else "}"
        for list_ in walked:
            del self.cursors[list_, loop.counter]

    def walked_lists(self, loop: Loop) -> list[str]:
        """The lists whose rows `loop` visits in order, from one near the head."""
        if loop.step != 1 or loop.start not in (Const(0), Const(1), Const(2)):
            return []
        lists = [a for a in self.kernel.arrays if a.is_list]
        nodes = walk(loop.body if lists else ())
        rows = {(n.array, n.subscripts[0]) for n in nodes if isinstance(n, Element)}
        return [array.name for array in lists if (array.name, loop.counter) in rows]

    def bytes(self, element: Element, count: Expr) -> str:
        return f"sizeof({element.type.name}) * {self.operand(count)}"

    def brackets(self, subscripts: Iterable[Expr]) -> str:
        return "".join(f"[{self.expr(subscript)}]" for subscript in subscripts)

    def name(self, name: str) -> str:
        if name in self.arrays and self.arrays[name].at_file_scope:
            return f"{self.kernel.name}_{name}"
        return f"d->{name}" if name in self.fields else name

    def operand(self, expr: Expr, precedence: int = 3) -> str:
        """`expr`, in parentheses unless it binds at least as tightly as `precedence`."""
        loose = isinstance(expr, Select) or (
            isinstance(expr, Binary)
            and expr.operator not in ("MIN", "MAX")
            and _PRECEDENCE.get(expr.operator, 0) < precedence
        )
        return f"({self.expr(expr)})" if loose else self.expr(expr)

    def element(self, element: Element) -> str:
        array, subscripts = self.arrays[element.array], element.subscripts
        name = self.name(array.name)
        match subscripts:
            case (Var() as cursor,) if cursor in self.pointers:
                return f"(*{cursor.name})"
            case (Binary("+", Var() as cursor, offset),) if cursor in self.pointers:
                return f"{cursor.name}[{self.expr(offset)}]"
        if array.is_list:
            node = self.cursors.get((array.name, subscripts[0]))
            row = f"{node}->row" if node else f"{name}{self.brackets(subscripts[:1])}.row"
            return row + self.brackets(subscripts[1:])
        if not array.has_brackets:
            subscripts = (array.flat_index(subscripts),)
        field = f".{FIELD_NAMES[element.member % array.fields]}"
        return name + self.brackets(subscripts) + (field if array.layout is Layout.RECORDS else "")

    def expr(self, expr: Expr) -> str:
        match expr:
            case Const(value, type_):
                literal = f"{value}f" if type_.lane == F32 else str(value)
                return f"({type_.name}){literal}" if type_.is_vector else literal
            case Var(name) if expr in self.pointers:
                return f"({name} - {self.name(self.pointers[expr])})"
            case Var(name):
                return self.name(name)
            case Element():
                return self.element(expr)
            case Lane(vector, index):
                return f"({self.expr(vector)})[{index}]"
            case Probe(macro):
                return macro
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
            case Call(function, operand, type_) if type_.is_vector:
                return f"{_ELEMENTWISE[function]}({self.expr(operand)})"
            case Call(function, operand, type_):
                return f"{function}{'f' if type_ == F32 else ''}({self.expr(operand)})"
