"""Bodies whose inner loop depends on its own last iteration and on earlier rows."""

from dataclasses import replace

from .effects import SERIAL, best, store
from .expressions import combination, condition, convert, expression, in_rows
from .scope import REALS, Array, Scope, Subscript, Value
from .statements import Lines, assignment, block, braced, declaration, sequence

# Rows and columns are counted from here, so that no subscript is negative.
_MARGIN = 2
_NEIGHBOURS = (
    (0, -1),
    (-1, 0),
    (-1, -1),
    (0, 0),
    (0, 1),
    (1, 0),
    (-1, 1),
    (-2, 0),
    (0, -2),
    (-1, 2),
)


class _Table:
    """One rolling row, two that take turns, or all rows."""

    def __init__(self, scope: Scope) -> None:
        self.program, rng = scope.program, scope.program.rng
        self.array: Array = self.program.array("d", self.program.type())
        self.layout = rng.choices(("rolling", "full", "fixed", "turns"), (8, 8, 2, 1))[0]
        self.fields = rng.choice((1, 1, 1, 1, 2))

    def at(self, row: int, column: str, by: int, macro: str = "AT") -> Value:
        cell = Subscript(f"{column} + {by + _MARGIN}", "m + 6")
        if self.layout != "rolling":
            line = f"(i + {row + _MARGIN})" + (" % 2" if self.layout == "turns" else "")
            cell = in_rows(
                Subscript(line, "(n + 4)"), cell, "97" if self.layout == "fixed" else "lm"
            )
        if self.fields > 1:
            field = self.program.rng.choice((0, 0, 0, 1))
            cell = Subscript(f"({cell.text}) * 2 + {field}", f"({cell.limit}) * 2")
        return self.array.at(cell, macro)


def _blend(scope: Scope, type_: str, terms: list[str]) -> str:
    """Reals are averaged, since infinities would hide a wrong order."""
    value = terms[0]
    for term in terms[1:]:
        if scope.program.chance(0.25):
            value = combination(scope, type_, value, term)
        elif scope.program.chance(0.3):
            value = f"{scope.program.rng.choice(('MOST', 'LEAST'))}({value}, {term})"
        elif type_ in REALS:
            value = f"(({value} + {term}) * ({type_})0.49)"
        else:
            value = f"({type_})(({'u64' if '64' in type_ else 'u32'}){value} + {term})"
    return value


def _step(scope: Scope, table: _Table, column: str) -> tuple[Lines, Scope]:
    program, rng, type_ = scope.program, scope.program.rng, table.array.type
    near = rng.sample(_NEIGHBOURS[: rng.choice((3, 4, 6, 10))], rng.randint(2, 3))
    lines, terms = [], [expression(scope, type_, 1)]
    for row, by in near:
        read = Value(program.name("v", type_), type_)
        lines.append(f"{type_} {read.text} = {table.at(row, column, by).text};")
        terms.append(read.text)
        scope = scope.with_value(read)
    terms += [convert(own, type_) for own in scope.variables if program.chance(0.7)]
    rng.shuffle(terms)
    new = Value(program.name("v", type_), type_)
    lines.append(f"{type_} {new.text} = {_blend(scope, type_, terms)};")
    test = f"if ({condition(scope)}) " if program.chance(0.1) else ""
    lines.append(f"{test}{table.at(0, column, 0, 'OUT').text} = {new.text};")
    return lines, scope.with_value(new)


def _edge(scope: Scope, table: _Table) -> Lines:
    """A store or a load at one end of the row."""
    rng, type_ = scope.program.rng, table.array.type
    column, by = rng.choice((("0", -1), ("0", -1), ("0", 0), ("m", 0), ("m", -1)))
    if scope.variables and scope.program.chance(0.5):
        own = rng.choice(scope.variables)
        return [f"{own.text} = {convert(table.at(rng.choice((0, -1)), column, by), own.type)};"]
    return [f"{table.at(0, column, by, 'OUT').text} = {expression(scope, type_, 1)};"]


def wavefront(scope: Scope) -> Lines:
    program, rng = scope.program, scope.program.rng
    tables = [_Table(scope) for _ in range(rng.choice((1, 1, 2)))]
    lines, scope = sequence(scope, [declaration] * rng.randrange(3))
    lines += _edge(scope, tables[0]) if program.chance(0.4) else []
    name = program.name("j", "I")
    inner = replace(scope.with_counter(Subscript(name, "m")), loops=2, depth=2, jumps=())
    body = []
    for table in tables:
        more, inner = _step(inner, table, name)
        body += more
    for own in inner.variables:
        body.append(f"{own.text} = {convert(rng.choice(inner.values[-4:]), own.type)};")
    body += assignment(inner)[0] if inner.variables and program.chance(0.2) else []
    body += best(inner) if program.chance(0.4) else []
    body += block(inner, 1) if program.chance(0.4) else []
    heads = [f"I {name} = 0; {name} < m; {name}++"] * 3 + [f"I {name} = m; {name}-- > 0;"]
    lines += braced(f"for ({rng.choice(heads)})", body)
    lines += _edge(scope, tables[-1]) if program.chance(0.25) else []
    lines += store(scope) if program.chance(0.3) else []
    return lines + (rng.choice(SERIAL)(scope) if "serial" in program.forms else [])
