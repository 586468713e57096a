"""Expressions that are defined for all data: each risky operation stands behind its own test."""

from .scope import REALS, Scope, Scratch, Subscript, Value

_PITCHES = {"m": "lm", "n": "ln"}


def convert(value: Value, type_: str) -> str:
    if value.type == type_:
        return value.text
    if value.type in REALS and type_ not in REALS:
        return f"({type_})WHOLE({value.text})"
    return f"({type_}){value.text}"


def loaded_index(scope: Scope) -> Subscript:
    counter = scope.program.rng.choice(scope.counters)
    return Subscript(f"(I){scope.program.input('INDICES').at(counter).text}", "w")


def _coordinate(scope: Scope) -> Subscript:
    program = scope.program
    if "sparse" in program.forms and program.chance(0.2):
        return loaded_index(scope)
    own = program.rng.choice((*scope.counters, scope.counters[-1]))
    shapes = {
        own: 12,
        Subscript(f"({own.limit} - 1 - {own.text})", own.limit): 2,
        Subscript(f"({own.text} + {program.rng.randint(1, 3)})", f"({own.limit} + 3)"): 2,
        Subscript(f"{own.text} * {program.rng.randint(2, 3)}", f"{own.limit} * 3"): 1,
        Subscript(f"({own.text} / 2)", own.limit): 0.4,
    }
    return program.rng.choices(list(shapes), list(shapes.values()))[0]


def in_rows(row: Subscript, column: Subscript, pitch: str) -> Subscript:
    limit = f"{row.limit} * {pitch} + {column.limit}"
    return Subscript(f"{row.text} * {pitch} + {column.text}", limit)


def subscript(scope: Scope) -> Subscript:
    program, first = scope.program, _coordinate(scope)
    if program.chance(0.04):
        return Subscript(str(program.rng.randrange(3)), "3")
    if len(scope.counters) == 1 or program.chance(0.5):
        return first
    second = _coordinate(scope)
    pitch = program.rng.choice((second.limit, _PITCHES.get(second.limit, second.limit)))
    return in_rows(first, second, "1" if program.chance(0.1) else pitch)


def scratch_cell(scope: Scope, scratch: Scratch, macro: str = "AT") -> Value:
    program, limit = scope.program, scratch.limit
    cells = ["0", f"{limit} - 1", f"{limit} / 2"]
    for own in (own.text for own in scope.counters[1:] if own.limit == limit):
        cells += [own] * 6 + [f"{limit} - 1 - {own}", f"{own} ? {own} - 1 : 0"]
    if program.chance(0.04):
        cells = [f"{program.rng.choice(scope.counters).text} % {limit}"]
    return scratch.at(program.rng.choice(cells), macro)


def leaf(scope: Scope) -> Value:
    program, rng = scope.program, scope.program.rng
    if scope.scratch and program.chance(0.3):
        return scratch_cell(scope, rng.choice(scope.scratch))
    if scope.values and program.chance(0.55):
        return rng.choice((*scope.values, *scope.values[-2:]))
    if program.chance(0.1):
        return Value(f"(i32){rng.choice(scope.counters).text}", "i32")
    return program.input().at(subscript(scope))


def _constant(scope: Scope, type_: str) -> str:
    numbers = ("0.3", "0.75", "1", "2.5") if type_ in REALS else ("0", "1", "2", "3", "7", "90")
    return f"({type_}){scope.program.rng.choice(numbers)}"


def condition(scope: Scope, depth: int = 1) -> str:
    program, rng = scope.program, scope.program.rng
    if depth and program.chance(0.2):
        return f"({condition(scope, 0)} {rng.choice(('&&', '||'))} {condition(scope, 0)})"
    if program.chance(0.25):
        own = rng.choice(scope.counters)
        tests = ("{} > 0", "{} + 1 < {}", "{} < h", "{} >= h", "{} % 3 == 1", "{} != h", "p > 3")
        return rng.choice(tests).format(own.text, own.limit)
    left = leaf(scope)
    if left.type not in REALS and program.chance(0.3):
        return f"({left.text} & {rng.choice((1, 2, 3))})"
    right = _constant(scope, left.type)
    if program.chance(0.5):
        right = expression(scope, left.type, depth)
    return f"{left.text} {rng.choice(('<', '<', '>', '>', '<=', '>=', '==', '!='))} {right}"


def _real_forms(scope: Scope, type_: str) -> list[str]:
    suffix = "f" if type_ == "f32" else ""
    forms = ["({a} + {b})", "({a} - {b})", "({a} * {b})"] * 3
    forms += ["({a} * {k} + {b})", "({a} / ({b} * {b} + 1))", "({b} != 0 ? {a} / {b} : {a})"]
    forms += [f"fabs{suffix}({{a}})", f"floor{suffix}({{a}})"]
    if "errno" in scope.program.forms:
        root = f"sqrt{suffix}"
        forms += [f"{root}({{a}})", f"{root}({{a}} + 2.9f)", f"({{a}} > 0 ? {root}({{a}}) : {{b}})"]
        forms += [f"log{suffix}({{a}})"] * scope.program.chance(0.2)
    return forms


def _integer_forms(type_: str) -> list[str]:
    wide = "u64" if type_.endswith("64") else "u32"
    forms = [f"(({wide}){{a}} {op} ({wide}){{b}})" for op in "+++--**^&|"]
    forms += ["((i16){a} * (i8){b})", "((i16){a} - (u8){b})", "({a} >> ({b} & 7))", "({a} / 3)"]
    forms += ["({b} > 0 ? {a} / {b} : {a})", "({b} > 0 ? {a} % {b} : {k})", "({a} < {b})"]
    forms += [f"(({wide}){{b}} < 32 ? ({wide}){{a}} << {{b}} : 1)"]
    forms += ["({a} > 0 && {a} < 99 ? {a} * {a} + 5 : {b})"]
    return [f"({type_}){form}" for form in forms]


def expression(scope: Scope, type_: str, depth: int = 2) -> str:
    program = scope.program
    if depth == 0 or program.chance(0.15):
        return convert(leaf(scope), type_)
    if program.chance(0.05):
        key, table = convert(leaf(scope), "i32"), program.input()
        if program.chance(0.5):
            return convert(table.at(Subscript(f"{key} & 15", "16")), type_)
        looked_up = convert(table.at(Subscript(key, "w")), type_)
        return f"({type_})((u32){key} < w ? {looked_up} : 1)"
    return combination(scope, type_, *(expression(scope, type_, depth - 1) for _ in range(2)))


def combination(scope: Scope, type_: str, first: str, second: str) -> str:
    """An operation on two expressions of this type."""
    rng = scope.program.rng
    forms = _real_forms(scope, type_) if type_ in REALS else _integer_forms(type_)
    forms += [f"({type_})({{a}} {op} {{b}} ? {{a}} : {{b}})" for op in "<>"]
    form = rng.choice([*forms, f"({type_})({{c}} ? {{a}} : {{b}})"])
    test = condition(scope, 0) if "{c}" in form else ""
    return form.format(a=first, b=second, c=test, k=_constant(scope, type_))
