"""Statements that leave something behind: stores, and the updates that have to keep their order."""

from .expressions import (
    combination,
    condition,
    convert,
    expression,
    in_rows,
    leaf,
    loaded_index,
    scratch_cell,
)
from .scope import REALS, Array, Scope, Subscript, Value

_LAYOUTS = ("cell", "cell", "reversed", "fields", "step", "rows", "rows", "columns")


def stored(scope: Scope, array: Array, text: str) -> str:
    is_data = array.content in ("REALS", "INTEGERS")
    return text if is_data else f"(u32){text} % w"


def _own_cell(scope: Scope, layout: str) -> Subscript:
    """A cell of this iteration alone, unless the round or a rare offset makes it a neighbour's."""
    program, rng, own = scope.program, scope.program.rng, scope.counters[0]
    if program.chance(0.03):
        own = Subscript(f"(i + {rng.choice((1, 2, 8, 'h'))})", "(2 * n + 8)")
    columns = [other for other in scope.counters[1:] if other.limit in ("m", "p", "4")]
    column = rng.choice(columns or [Subscript("0", "1"), Subscript("1", "2")])
    return {
        "cell": own,
        "reversed": Subscript("n - 1 - i", "n"),
        "fields": in_rows(own, Subscript(str(rng.randrange(3)), "3"), "3"),
        "step": in_rows(own, Subscript("0", "1"), "(p - 1)"),
        "rows": in_rows(own, column, "lm"),
        "columns": in_rows(column, own, "ln"),
    }[layout]


def update(scope: Scope, target: Value, old: Value, value: str) -> str:
    """Sets `target` from `old` and `value`, most often to their sum."""
    if scope.program.chance(0.4):
        return f"{target.text} = {combination(scope, old.type, old.text, value)};"
    wide = "" if old.type in REALS else "(u64)" if old.type.endswith("64") else "(u32)"
    return f"{target.text} = {wide}{old.text} + {value};"


def store(scope: Scope) -> list[str]:
    program, rng = scope.program, scope.program.rng
    if not program.outputs or program.chance(1 / (1 + len(program.outputs))):
        is_index = "sparse" in program.forms and program.chance(0.3)
        kind = (program.index_type, "INDICES") if is_index else (program.type(), "")
        program.outputs.append((program.array("o", *kind), rng.choice(_LAYOUTS)))
    array, layout = rng.choice(program.outputs)
    cell, value = _own_cell(scope, layout), expression(scope, array.type, 1)
    if scope.variables:
        value = combination(scope, array.type, convert(scope.variables[-1], array.type), value)
    if program.chance(0.3):
        value = combination(scope, array.type, array.at(_own_cell(scope, layout)).text, value)
    return [f"{array.at(cell, 'OUT').text} = {stored(scope, array, value)};"]


def scratch_store(scope: Scope) -> list[str]:
    scratch = scope.program.rng.choice(scope.scratch)
    return [f"{scratch_cell(scope, scratch, 'OUT').text} = {expression(scope, scratch.type)};"]


def fold(scope: Scope) -> list[str]:
    state = scope.program.state(scope.program.type(), "1")
    lines = [update(scope, state, state, expression(scope, state.type))]
    return lines + (store(scope.with_variable(state)) if scope.program.chance(0.2) else [])


def last_value(scope: Scope) -> list[str]:
    state = scope.program.state(scope.program.type(), "3")
    return [f"{state.text} = {expression(scope, state.type)};"]


def best(scope: Scope) -> list[str]:
    """A least or greatest value, most often with where it is."""
    program, rng = scope.program, scope.program.rng
    type_ = scope.values[-1].type if scope.values else program.type()
    state, new = program.state(type_, rng.choice(("0", "2", "100"))), program.name("v", type_)
    value = scope.values[-1].text if scope.values and program.chance(0.5) else None
    updates = [f"{state.text} = {new}"]
    for counter in scope.counters[: rng.randrange(3)]:
        updates.append(f"{program.state('i32', '-1').text} = {counter.text}")
    test = f"{new} {rng.choice(('<', '>', '<=', '>='))} {state.text}"
    if program.chance(0.2):
        test = f"{test} {rng.choice(('&&', '||'))} {condition(scope.with_value(state), 0)}"
    return [
        f"{type_} {new} = {value or expression(scope, type_)};",
        f"if ({test}) {', '.join(updates)};",
    ]


def scatter(scope: Scope) -> list[str]:
    program = scope.program
    array, cell = program.array("o", program.type()), loaded_index(scope)
    if program.chance(0.4):
        cell = Subscript(f"({convert(leaf(scope), 'u8')} & 7)", "8")
    if len(scope.counters) > 1 and program.chance(0.5):
        cell = in_rows(cell, scope.counters[-1], scope.counters[-1].limit)
    return [update(scope, array.at(cell, "OUT"), array.at(cell), expression(scope, array.type))]


def append(scope: Scope) -> list[str]:
    program = scope.program
    array, length = program.array("o", program.type()), program.state("i32", "0").text
    cell = array.at(Subscript(length, "300"), "OUT").text
    test = condition(scope) + (f" && {length} < 300" if scope.loops else "")
    return [f"if ({test}) {cell} = {expression(scope, array.type)}, {length}++;"]


SERIAL = (fold, fold, best, best, last_value, scatter, append)
