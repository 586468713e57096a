"""Random bodies: branches, inner loops, scratch arrays and calls, nested in each other."""

import re
from collections.abc import Callable
from dataclasses import replace

from .effects import SERIAL, scratch_store, store, update
from .expressions import condition, convert, expression, leaf, loaded_index
from .scope import Scope, Scratch, Subscript, Value

Lines = list[str]
# A statement gives its lines, and the scope of those that follow it.
Statement = Callable[[Scope], tuple[Lines, Scope]]
_DEEPEST = 3
_MOST_LOOPS = 2


def braced(head: str, body: Lines, end: str = "}") -> Lines:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in body), end]


def counted(scope: Scope, name: str, limit: str) -> str:
    """The head of a loop over all or some of the numbers below `limit`."""
    heads = {
        f"I {name} = 0; {name} < {limit}; {name}++": 12,
        f"I {name} = {limit}; {name}-- > 0;": 2,
        f"I {name} = 1; {name} < {limit}; {name}++": 1,
        f"I {name} = skip; {name} != {limit}; {name}++": 1,
        f"I {name} = 0; {name} < {limit}; {name} += 2": 1,
    }
    return f"for ({scope.program.rng.choices(list(heads), list(heads.values()))[0]})"


def declaration(scope: Scope) -> tuple[Lines, Scope]:
    type_ = scope.program.type()
    value = Value(scope.program.name("v", type_), type_)
    return [f"{type_} {value.text} = {expression(scope, type_)};"], scope.with_variable(value)


def assignment(scope: Scope) -> tuple[Lines, Scope]:
    target = scope.program.rng.choice((*scope.variables, scope.variables[-1]))
    return [update(scope, target, target, expression(scope, target.type))], scope


def _branch(scope: Scope) -> tuple[Lines, Scope]:
    lines = braced(f"if ({condition(scope)})", block(scope.deeper()))
    if scope.program.chance(0.4):
        lines += braced("else", block(scope.deeper()))
    return lines, scope


def _switch(scope: Scope) -> tuple[Lines, Scope]:
    program, cases = scope.program, []
    labels = [f"case {own}:" for own in program.rng.sample(range(5), program.rng.randint(2, 4))]
    for label in labels + ["default:"] * program.chance(0.5):
        body = block(replace(scope, depth=max(scope.depth + 1, _DEEPEST - 1)), 1)
        cases += braced(label, body + ["break;"] * program.chance(0.75))
    return braced(f"switch ({convert(leaf(scope), 'u8')} % 5)", cases), scope


def _jump(scope: Scope) -> tuple[Lines, Scope]:
    return [f"if ({condition(scope)}) {scope.program.rng.choice(scope.jumps)}"], scope


def _loop_head(scope: Scope, name: str) -> tuple[str, str]:
    """The head, and a limit of its counter."""
    program, rng = scope.program, scope.program.rng
    if "sparse" in program.forms and program.chance(0.7):
        row, starts = rng.choice(scope.counters), program.input("STARTS")
        first, end = (starts.at(Subscript(row.text + by, f"{row.limit} + 1")) for by in ("", "+1"))
        start = rng.choice((first.text, first.text, "0"))
        return f"for (I {name} = {start}; {name} < {end.text}; {name}++)", "w"
    limits = ("p", "4") if scope.loops else ("m", "m", "p", "p", "4")
    limit = rng.choice((*limits, *(own.limit for own in scope.scratch * 3)))
    if "masks" not in program.forms or program.chance(0.5):
        return counted(scope, name, limit), limit
    inner = scope.with_counter(Subscript(name, limit))
    test = rng.choice((condition(inner), f"{name} <= i", f"{name} < {convert(leaf(scope), 'u8')}"))
    start = rng.choice(("0", "0", "0", "i % 3"))
    return f"for (I {name} = {start}; {name} < {limit} && {test}; {name}++)", limit


def loop(scope: Scope) -> tuple[Lines, Scope]:
    program, name = scope.program, scope.program.name("j", "I")
    lines, scope = declaration(scope)
    head, limit = _loop_head(scope, name)
    jumps = ("break;", "break;", "continue;", *(own for own in scope.jumps if " " in own))
    inner = replace(scope.deeper(), loops=scope.loops + 1, jumps=jumps)
    inner, body = inner.with_counter(Subscript(name, limit)), []
    if "sparse" in program.forms and program.chance(0.5):
        index = program.name("j", "I")
        body.append(f"I {index} = {loaded_index(inner).text};")
        inner = inner.with_counter(Subscript(index, "w"))
    body += block(inner, program.rng.randrange(3)) + assignment(inner)[0]
    return lines + braced(head, body), scope


def _declare_scratch(scope: Scope, limit: str) -> tuple[Lines, Scratch, bool]:
    """Also tells whether the cells have values before the iteration writes them."""
    program, type_ = scope.program, scope.program.type()
    places = ("inside", "argument", "argument", "outside", "static", "heap")
    place = program.rng.choice(places[:3] if scope.in_helper else places)
    if place == "argument":
        array = program.array("t", type_)
        return [], Scratch(array.name, type_, limit, array), True
    name, cells = program.name("t", f"{type_} *"), {"m": 96, "p": 8}.get(limit, 4)
    scratch = Scratch(name, type_, limit, None)
    if place == "inside":
        return [f"{type_} {name}[{cells}];"], scratch, False
    declarations = {
        "outside": f"{type_} {name}[{cells}] = {{1}};",
        "static": f"static {type_} {name}[{cells}];",
        "heap": f"{type_} *{name} = calloc({limit}, sizeof *{name});",
    }
    program.before.append(declarations[place])
    if program.chance(0.5):
        result = program.array("r", type_).at(Subscript("k", limit), "OUT").text
        program.after.append(f"for (I k = 0; k < {limit}; k++) {result} = {name}[k];")
    program.after += [f"free({name});"] * (place == "heap")
    return [], scratch, True


def scratch_array(scope: Scope) -> tuple[Lines, Scope]:
    program, rng = scope.program, scope.program.rng
    limit, name = rng.choice(("p", "p", "m", "4")), program.name("j", "I")
    lines, scratch, is_set = _declare_scratch(scope, limit)
    inner = scope.with_counter(Subscript(name, limit))
    head = f"for (I {name} = 0; {name} < {limit}; {name}++)"
    if is_set and program.chance(0.5):
        head = counted(scope, name, limit).replace("= 0;", "= skip;")
    value = "0" if program.chance(0.2) else expression(inner, scratch.type)
    test = f" if ({condition(inner)})" if is_set and program.chance(0.1) else ""
    lines.append(f"{head}{test} {scratch.at(name, 'OUT').text} = {value};")
    scope = replace(scope, scratch=(*scope.scratch, scratch))
    if scope.loops < _MOST_LOOPS:
        more, scope = loop(scope)
        lines += more
    return lines, scope


def call(scope: Scope) -> tuple[Lines, Scope]:
    """The callee takes what it uses. It gives one value as its result, and one through a pointer."""
    program, type_ = scope.program, scope.program.type()
    known, function = set(program.declared), program.name("f", "")
    first, inner = declaration(replace(scope.deeper(), variables=(), in_helper=True))
    inner = replace(inner, jumps=(f"return {convert(inner.variables[0], type_)};",))
    body = [*first, *block(inner), *assignment(inner)[0]]
    body += [f"*second = {expression(inner, type_)};", inner.jumps[0]]
    used = set(re.findall(r"\w+", " ".join(body)))
    known |= {own.name for own in program.arrays}
    names = [own for own in program.declared if own in used & known]
    sizes = [own for own in ("i", "n", "m", "p", "w", "lm", "ln", "h", "skip") if own in used]
    parameters = [f"{program.declared.get(own, 'I')} {own}" for own in sizes + names]
    linkage = program.rng.choice(("static ", ""))
    head = f"{linkage}APART {type_} NAME({function})"
    program.helpers += braced(f"{head}({', '.join([*parameters, f'{type_} *second'])})", body)
    second, result = (Value(program.name("v", type_), type_) for _ in range(2))
    arguments = ", ".join([*sizes, *names, f"&{second.text}"])
    line = f"{type_} {second.text} = 1, {result.text} = NAME({function})({arguments});"
    return [line], scope.with_value(second).with_variable(result)


def _effect(write: Callable[[Scope], Lines]) -> Statement:
    return lambda scope: (write(scope), scope)


def statement(scope: Scope) -> tuple[Lines, Scope]:
    forms, rng, nests = scope.program.forms, scope.program.rng, scope.depth < _DEEPEST
    weights: dict[Statement, float] = {
        declaration: 1.5,
        assignment: 3 * bool(scope.variables),
        _effect(store): 1.5,
        _effect(scratch_store): 2 * bool(scope.scratch),
        _effect(rng.choice(SERIAL)): 2 * ("serial" in forms and not scope.in_helper),
        _branch: nests * (2.5 if "masks" in forms else 0.3),
        _switch: 0.5 * (nests and "masks" in forms),
        _jump: 1.5 * ("masks" in forms and bool(scope.jumps)),
        loop: 1.5 * (nests and scope.loops < _MOST_LOOPS),
        scratch_array: 0.7 * (nests and "scratch" in forms and len(scope.scratch) < 2),
        call: 0.5 * (nests and "calls" in forms),
    }
    return rng.choices(list(weights), list(weights.values()))[0](scope)


def sequence(scope: Scope, statements: list[Statement]) -> tuple[Lines, Scope]:
    lines = []
    for write in statements:
        more, scope = write(scope)
        lines += more
    return lines, scope


def block(scope: Scope, length: int | None = None) -> Lines:
    length = scope.program.rng.randint(1, 2) if length is None else length
    return sequence(scope, [statement] * length)[0]


def body(scope: Scope) -> Lines:
    """The outer loop's body, with at least one statement of each of the program's forms."""
    program, rng = scope.program, scope.program.rng
    wanted: dict[str, Statement] = {
        "calls": call,
        "scratch": scratch_array,
        "sparse": loop,
        "masks": rng.choice((_branch, _branch, _switch, loop, loop)),
    }
    statements = [write for form, write in wanted.items() if form in program.forms]
    statements += [statement] * rng.randrange(3) + [loop] * (not statements)
    rng.shuffle(statements)
    ends = [_effect(rng.choice(SERIAL))] * ("serial" in program.forms)
    ends += [_effect(store)] * (not ends or program.chance(0.5))
    return sequence(scope, [declaration, *statements, *ends])[0]
