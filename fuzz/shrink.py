"""Makes a failing program smaller, one edit of its tree or input at a time."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from .fortran_syntax import is_expressible
from .intervals import UnsafeError
from .placement import Input, script_line
from .program import Program
from .tree import (
    Assign,
    Binary,
    Block,
    Call,
    Cast,
    Chain,
    Clear,
    Const,
    Copy,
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
    Switch,
    Var,
    without_unused,
)

Case = tuple[Kernel, Input]


def shrink(program: Program, fails: Callable[[Program], bool], seconds: float) -> Program:
    """The smallest program found in the time given. Only safe programs are shown to `fails`."""
    deadline = time.monotonic() + seconds
    for input_, line in reversed(list(zip(program.inputs, program.lines, strict=True))):
        single = Program(program.kernel, (input_,), (line,))
        if time.monotonic() < deadline and fails(single):
            program = single
            break
    else:
        return program

    def improve(edits: Callable[[Kernel, Input], Iterator[Case]]) -> None:
        # After a success, go on from the same position: the edits before it have just failed.
        nonlocal program
        position = 0
        while time.monotonic() < deadline:
            case = next(islice(edits(program.kernel, program.inputs[0]), position, None), None)
            if case is None:
                return
            candidate = _safe_program(*case)
            if candidate and fails(candidate):
                program = candidate
            else:
                position += 1

    before = None
    while before != program:
        before = program
        for edits in (_fewer_statements, _smaller_input, _plainer_arrays, _simpler_expressions):
            improve(edits)
    return program


def _safe_program(kernel: Kernel, input_: Input) -> Program | None:
    kernel = without_unused(kernel)
    if kernel.fortran and not is_expressible(kernel):
        return None
    values = {p.var.name: input_.values[p.var.name] for p in kernel.parameters}
    input_ = replace(input_, values=values)
    try:
        return Program(kernel, (input_,), (script_line(kernel, input_),))
    except UnsafeError:
        return None


def _smaller_input(kernel: Kernel, input_: Input) -> Iterator[Case]:
    if input_.overlap or input_.aimed:
        yield kernel, replace(input_, overlap=None, aimed=False)
    for name, value in input_.values.items():
        for smaller in sorted({1, value // 2, value - 1}):
            if 0 < smaller < value and (value < 256 or smaller == 1):
                yield kernel, replace(input_, values=input_.values | {name: smaller})


def _plainer_arrays(kernel: Kernel, input_: Input) -> Iterator[Case]:
    """Edits that keep arrays alike if they were, since those may overlap or be swapped."""
    if kernel.second_call is not None:
        unheld = tuple(replace(array, held=False) for array in kernel.arrays)
        yield replace(kernel, arrays=unheld, second_call=None), input_
    if kernel.second_call:
        yield replace(kernel, second_call=()), input_
    for at, array in enumerate(kernel.arrays):
        if array.at_file_scope:
            passed = replace(array, home=Home.ARGUMENT)
            arrays = (*kernel.arrays[:at], passed, *kernel.arrays[at + 1 :])
            yield replace(kernel, arrays=arrays), input_
    for plainer in (
        tuple(
            replace(array, restrict=array.restrict and kernel.fortran) for array in kernel.arrays
        ),
        tuple(replace(array, held=False) for array in kernel.arrays),
        tuple(replace(array, chain=Chain.NONE) for array in kernel.arrays),
        tuple(
            array if array.local else replace(array, layout=Layout.FLAT) for array in kernel.arrays
        ),
    ):
        if plainer != kernel.arrays:
            yield replace(kernel, arrays=plainer), input_
    for result in kernel.results:
        yield replace(kernel, results=tuple(r for r in kernel.results if r != result)), input_


def _fewer_statements(kernel: Kernel, input_: Input) -> Iterator[Case]:
    def replacements(statement: Stmt) -> Iterator[Block]:
        yield ()
        match statement:
            case Loop(counter, start, body=body):
                if counter not in kernel.scalars:
                    yield (Let(counter, start), *body)
                if abs(statement.step) > 1 or statement.tests_last:
                    step = 1 if statement.step > 0 else -1
                    yield (replace(statement, step=step, tests_last=False),)
            case If(_, then, otherwise):
                yield from filter(None, (then, otherwise))
            case Switch(_, cases):
                yield from cases

    return ((replace(kernel, body=body), input_) for body in _edited(kernel.body, replacements))


def _simpler_expressions(kernel: Kernel, input_: Input) -> Iterator[Case]:
    def replacements(statement: Stmt) -> Iterator[Block]:
        match statement:
            case Assign(target, value):
                yield from ((Assign(target, simpler),) for simpler in _simpler(value))
                if isinstance(target, Element):
                    yield from ((Assign(e, value),) for e in _simpler_subscripts(target))
            case Let(name, value):
                yield from ((Let(name, simpler),) for simpler in _simpler(value))
            case Loop():
                yield from ((replace(statement, start=e),) for e in _simpler(statement.start))
                yield from ((replace(statement, bound=e),) for e in _simpler(statement.bound))
            case If(condition):
                yield from ((replace(statement, condition=e),) for e in _simpler(condition))
            case Clear() | Copy():
                yield from ((replace(statement, count=e),) for e in _simpler(statement.count))

    return ((replace(kernel, body=body), input_) for body in _edited(kernel.body, replacements))


def _edited(block: Block, replacements: Callable[[Stmt], Iterator[Block]]) -> Iterator[Block]:
    """`block` with one statement replaced, at any depth, in every way."""
    for at, statement in enumerate(block):
        for edit in replacements(statement):
            yield (*block[:at], *edit, *block[at + 1 :])
        for inner in _edited_inside(statement, replacements):
            yield (*block[:at], inner, *block[at + 1 :])


def _edited_inside(outer: Stmt, replacements: Callable[[Stmt], Iterator[Block]]) -> Iterator[Stmt]:
    match outer:
        case Loop(body=body):
            yield from (replace(outer, body=edit) for edit in _edited(body, replacements))
        case If(condition, then, otherwise):
            yield from (If(condition, edit, otherwise) for edit in _edited(then, replacements))
            yield from (If(condition, then, edit) for edit in _edited(otherwise, replacements))
        case Switch(cases=cases):
            for at, case in enumerate(cases):
                for edit in _edited(case, replacements):
                    yield replace(outer, cases=(*cases[:at], edit, *cases[at + 1 :]))


def _simpler(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Binary(operator, left, right):
            yield from (left, right)
            yield from (Binary(operator, simpler, right) for simpler in _simpler(left))
            yield from (Binary(operator, left, simpler) for simpler in _simpler(right))
        case Cast(operand=operand) | Call(operand=operand):
            yield operand
            yield from (replace(expr, operand=simpler) for simpler in _simpler(operand))
        case Select(_, then, otherwise):
            yield from (then, otherwise)
        case Element():
            yield Const(1)
            yield from _simpler_subscripts(expr)
        case Lane(vector, index):
            yield from (Lane(v, index) for v in _simpler(vector) if v.type.is_vector)
        case Probe():
            yield Const(1)
        case Var() | Const():
            return


def _simpler_subscripts(element: Element) -> Iterator[Element]:
    subscripts = element.subscripts
    for at, subscript in enumerate(subscripts):
        for simpler in _simpler(subscript):
            yield replace(element, subscripts=(*subscripts[:at], simpler, *subscripts[at + 1 :]))
