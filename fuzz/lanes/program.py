"""Draws a kernel, and writes the program that calls it."""

from itertools import combinations
from pathlib import Path
from random import Random

from .scope import INTEGERS, REALS, Array, Program, Scope, Subscript
from .statements import Lines, body, braced, counted
from .wavefronts import wavefront

FORMS = ("calls", "masks", "scratch", "sparse", "serial", "wavefront")
_HARNESS = Path(__file__).with_name("harness.h")
_SIZES = ("n", "m", "p", "w", "lm", "ln", "h", "skip")
_TEXT = """\
#ifndef NAME
#define I {counter}
{harness}
#define APART __attribute__((noinline))
#define WHOLE(x) ({{ __auto_type real = (x); real > -9999 && real < 9999 ? (int)real : 0; }})
#define MOST(x, y) ({{ __auto_type l = (x); __auto_type r = (y); (__typeof(l))(l > r ? l : r); }})
#define LEAST(x, y) ({{ __auto_type l = (x); __auto_type r = (y); (__typeof(l))(l < r ? l : r); }})
{pointers}
#define NAME(name) probe_##name
#define AT(cell) (*(__typeof(&cell))touch(&cell, sizeof cell, 0))
#define OUT(cell) (*(__typeof(&cell))touch(&cell, sizeof cell, 1))
#include __FILE_NAME__
#undef NAME
#undef AT
#undef OUT
#define NAME(name) name
#define AT(cell) cell
#define OUT(cell) cell
#pragma clang optimize on
#include __FILE_NAME__
#pragma clang optimize off
{play}
#else
{kernel}
#endif
"""


def _nest(program: Program) -> Lines:
    rng = program.rng
    scope = Scope(program, (Subscript("i", "n"),), jumps=("continue;", "continue;", "goto next;"))
    if "wavefront" in program.forms:
        lines = wavefront(scope)
    else:
        lines = [*braced("", body(scope)), "next:;"]
    if program.chance(0.06):
        leaves = f"if ({program.input('INDICES').at(scope.counters[0]).text} == 37) break;"
        lines.insert(rng.choice((0, len(lines))), leaves)
    lines = braced(counted(scope, "i", "n"), lines)
    return (
        braced("for (int pass = 0; pass <= p % 2; pass++)", lines) if program.chance(0.1) else lines
    )


def _cells(array: Array) -> str:
    cells = "1"
    for limit in sorted(array.limits):
        cells = f"larger({cells}, {limit})"
    return cells


def _overlaps(program: Program) -> list[tuple[Array, Array]]:
    """Pairs that may share memory: each holds values that are valid in the other."""

    def kind(array: Array) -> tuple[str, bool]:
        return array.type, array.content in ("INDICES", "STARTS")

    pairs = [
        (first, second)
        for first, second in combinations(program.arrays, 2)
        if kind(first) == kind(second)
        and not (first in program.inputs and second in program.inputs)
    ]
    return program.rng.sample(pairs, min(len(pairs), 3))


def _play(program: Program, arguments: str, may_overlap: bool) -> Lines:
    arrays, lines = program.arrays, [f"draw_sizes({int('wavefront' in program.forms)});"]
    for own in arrays:
        lines.append(f"{own.name} = array({_cells(own)}, sizeof *{own.name}, {own.content});")
    for first, second in _overlaps(program) if may_overlap else ():
        one, other = program.rng.sample((first.name, second.name), 2)
        cells = f"larger({_cells(first)}, {_cells(second)}) + n + 3"
        shared = f"{one} = array({cells}, sizeof *{one}, {first.content})"
        lines.append(f"if (breaks()) {shared}, {other} = {one} + below(below(2) ? 3 : n + 3);")
    lines += [
        "u64 start = state;",
        "refill(start);",
        f"probe_kernel({arguments});",
        "refill(start);",
    ]
    lines += [f"{own.name} = fenced({own.name});" for own in arrays]
    return braced(
        "static void play(void)", [*lines, "errno = 0;", f"kernel({arguments});", "show(errno);"]
    )


def draw_program(rng: Random, form: str) -> str:
    """A program whose kernel has this form, and maybe others."""
    forms = {form, *(own for own in (*FORMS[:-1], "errno") if rng.random() < 0.2)}
    types = tuple(
        rng.choice(rng.choice((INTEGERS, REALS))) for _ in range(rng.choice((1, 2, 2, 4)))
    )
    program = Program(rng, forms, types, rng.choice(("i32", "i32", "i32", "i64", "u8", "i16")))
    nest = _nest(program)
    # What is not an argument is a global, which the loop may have to load again and again.
    qualifier = "restrict " if program.chance(0.15) else ""
    parameters = {own: f"I {own}" for own in _SIZES if program.chance(0.93)}
    if qualifier or program.chance(0.9):
        parameters |= {own.name: f"{own.type} *{qualifier}{own.name}" for own in program.arrays}
    head = f"APART void NAME(kernel)({', '.join(parameters.values())})"
    kernel = [*program.helpers, *braced(head, [*program.before, *nest, *program.after])]
    return _TEXT.format(
        counter=rng.choice(("int", "int", "int", "long", "long", "unsigned")),
        harness=_HARNESS.read_text(),
        pointers="\n".join(f"{own.type} *{own.name};" for own in program.arrays),
        play="\n".join(_play(program, ", ".join(parameters), not qualifier)),
        kernel="\n".join(kernel),
    )
