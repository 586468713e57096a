"""Prints the statements and expressions of a kernel as Fortran, with C's conversions spelled out."""

from collections.abc import Iterator

from .c_syntax import indented
from .scalars import F32, F64, I32, I64, Type, common
from .tree import (
    COMPARISONS,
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
    If,
    Kernel,
    Lane,
    Layout,
    Let,
    Loop,
    Poke,
    Probe,
    Return,
    Role,
    Select,
    Stmt,
    Swap,
    Switch,
    Var,
    walk,
)

TYPES = {I32: "integer(4)", I64: "integer(8)", F32: "real(4)", F64: "real(8)"}
_INTRINSICS = {"%": "mod", "&": "iand", "|": "ior", "^": "ieor", ">>": "shifta", "fabs": "abs"}
_LOGICAL = {"&&": ".and.", "||": ".or."}


def is_expressible(kernel: Kernel) -> bool:
    """Whether Fortran has the kernel's types and statements."""
    declared = tuple((array.length, array.rows) for array in kernel.arrays)
    for node in walk((kernel.body, declared)):
        if isinstance(node, Clear | Copy | Swap | Poke | Lane | Probe):
            return False
        if isinstance(node, Expr) and node.type not in TYPES:
            return False
        if isinstance(node, Select):
            # `merge` may evaluate both arms, so the condition must not protect an access.
            read = {part for part in walk(node) if isinstance(part, Element)}
            if not read.issubset(walk(node.condition)):
                return False
    return True


class Syntax:
    """`sections` names a pointer for each array and run-time increment of its first subscript."""

    def __init__(self, kernel: Kernel) -> None:
        self.arrays = {array.name: array for array in kernel.arrays}
        self.sections: dict[tuple[str, Expr], str] = {}
        increments = [p.var for p in kernel.parameters if p.role is Role.SPACING]
        for node in walk(kernel.body):
            match node:
                case Element(array, (_, Binary("*", _, Var() as by))) if by in increments:
                    if self.arrays[array].layout is Layout.ROWS:
                        self.sections[array, by] = f"{kernel.name}_{array}_by_{by.name}"

    def block(self, block: Block) -> Iterator[str]:
        for statement in block:
            yield from indented(self.statement(statement))

    def statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case Assign(target, value) | Let(target, value):
                yield f"{self.expr(target)} = {self.converted(target.type, value)}"
            case Cursor(name):
                yield f"{name.name} = 0"
            case Advance(cursor, amount):
                yield from self.statement(Assign(cursor, cursor + amount))
            case Loop(counter, start, test, bound, step, body):
                # A loop that tests last runs no more iterations when it tests first.
                last = bound if test in ("<=", ">=") else bound + (-1 if step > 0 else 1)
                limits = ", ".join(self.converted(counter.type, end) for end in (start, last))
                yield f"do {counter.name} = {limits}" + (f", {step}" if step != 1 else "")
                yield from self.block(body)
                yield "end do"
            case If(condition, then, otherwise):
                yield f"if ({self.condition(condition)}) then"
                yield from self.block(then)
                if otherwise:
                    yield "else"
                    yield from self.block(otherwise)
                yield "end if"
            case Switch(selector, cases):
                yield f"select case ({self.expr(selector)})"
                for label, case in enumerate(cases):
                    yield "case default" if label == len(cases) - 1 else f"case ({label})"
                    yield from self.block(case)
                yield "end select"
            case Return():
                yield "return"
            case _:
                raise AssertionError(f"not expressible: {statement}")

    def converted(self, type_: Type, expr: Expr) -> str:
        if expr.type == type_:
            return self.expr(expr)
        return f"{'real' if type_.real else 'int'}({self.expr(expr)}, {type_.size})"

    def condition(self, expr: Expr) -> str:
        match expr:
            case Binary(operator, left, right) if operator in _LOGICAL:
                return f"({self.condition(left)} {_LOGICAL[operator]} {self.condition(right)})"
            case Binary(operator, left, right) if operator in COMPARISONS:
                x, y = (self.converted(common(left.type, right.type), e) for e in (left, right))
                return f"{x} {operator.replace('!', '/')} {y}"
            case _:
                return f"{self.expr(expr)} /= 0"

    def expr(self, expr: Expr) -> str:
        match expr:
            case Const(value, type_):
                literal = str(value) if type_ == I32 else f"{value}_{type_.size}"
                return f"({literal})" if value < 0 else literal
            case Var(name):
                return name
            case Element():
                return self.element(expr)
            case Cast(type_, operand):
                return self.converted(type_, operand)
            case Binary():
                return self.binary(expr)
            case Select(condition, then, otherwise):
                x, y = (self.converted(expr.type, arm) for arm in (then, otherwise))
                return f"merge({x}, {y}, {self.condition(condition)})"
            case Call(function, operand, type_):
                return f"{_INTRINSICS.get(function, function)}({self.converted(type_, operand)})"
            case _:
                raise AssertionError(f"not expressible: {expr}")

    def element(self, element: Element) -> str:
        array, subscripts = self.arrays[element.array], element.subscripts
        match subscripts:
            case (row, Binary("*", column, by)) if (array.name, by) in self.sections:
                return f"{self.sections[array.name, by]}({self.expr(column)}, {self.expr(row)})"
        if not array.has_brackets:
            subscripts = (array.flat_index(subscripts),)
        if array.layout is Layout.RECORDS:
            subscripts += (Const(element.member % array.fields),)
        return f"{array.name}({', '.join(map(self.expr, reversed(subscripts)))})"

    def binary(self, expr: Binary) -> str:
        operator = expr.operator
        if operator in (*COMPARISONS, *_LOGICAL):
            return f"merge(1, 0, {self.condition(expr)})"
        x, y = (self.converted(expr.type, side) for side in (expr.left, expr.right))
        if operator in ("MIN", "MAX") and expr.type.real:
            # The intrinsics may return either operand for a NaN or for two zeros.
            return f"merge({x}, {y}, {x} {'<' if operator == 'MIN' else '>'} {y})"
        if operator in ("+", "-", "*", "/"):
            return f"({x} {operator} {y})"
        return f"{_INTRINSICS.get(operator, operator.lower())}({x}, {y})"
