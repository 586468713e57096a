"""Prints what surrounds the bodies of kernels in C: declarations, callers and entries."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .c_syntax import FIELD_NAMES, Syntax, indented
from .scalars import VECTORS
from .tree import TABLE_ROWS, Array, Home, Kernel, Lane, Layout, Var

_PRELUDE = Path(__file__).with_name("prelude.h").read_text()
_STORAGE = {Home.STATIC: "static ", Home.GLOBAL: "", Home.THREAD: "_Thread_local "}


def translation_unit(kernels: Sequence[Kernel]) -> str:
    """The kernels, and the function `enter` through which the driver calls them."""
    printers = [_Printer(kernel) for kernel in kernels]
    lines = [_PRELUDE]
    for vector in VECTORS:
        attribute = f"__attribute__((ext_vector_type({vector.lanes})))"
        lines.append(f"typedef {vector.lane.name} {vector.name} {attribute};")
    lines += sorted({line for k in kernels for array in k.arrays for line in _struct_of(array)})
    for printer in printers:
        lines += ["", *printer.declarations(), *printer.functions()]
    lines += ["", "#pragma clang optimize off"]
    for printer in printers:
        lines += printer.entry()
    entries = ", ".join(f"enter_{kernel.name}" for kernel in kernels)
    lines += [
        "uint64_t enter(int64_t kernel, const int64_t *p, void **a) {",
        f"  static uint64_t (*const entries[])(const int64_t *, void **) = {{{entries}}};",
        "  callers_anchor = &anchor;",
        "  return entries[kernel](p, a);",
        "}\n",
    ]
    return "\n".join(lines)


def _element_type(array: Array) -> str:
    """The type of what the first subscript picks, unless that is a row."""
    if array.layout is Layout.RECORDS:
        return f"struct {array.type.name}_record{array.fields}"
    if array.is_list:
        return f"struct {array.type.name}_link"
    return f"{array.type.name} *" if array.layout is Layout.TABLE else array.type.name


def _struct_of(array: Array) -> Iterator[str]:
    struct, type_ = _element_type(array), array.type.name
    if array.layout is Layout.RECORDS:
        yield f"{struct} {{ {type_} {', '.join(FIELD_NAMES[: array.fields])}; }};"
    elif array.is_list:
        yield f"{struct} {{ {struct} *next; {type_} *row; }};"


def _parameter_value(var: Var, at: int) -> str:
    value = f"p[{at}] / 7.0" if var.type.real else f"p[{at}]"
    if var.type.is_vector:
        return f"({var.type.name})({var.type.lane.name})({value}) + ({var.type.name}){{0, 1}}"
    return value


class _Printer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.fields = {p.var.name for p in kernel.parameters if p.in_struct}
        self.fields |= {a.name for a in kernel.arrays if a.home is Home.FIELD}
        self.syntax = Syntax(kernel, self.fields)
        self.held = {a.name: f"{kernel.name}_held_{a.name}" for a in kernel.arrays if a.held}

    def passed(self, in_struct: bool) -> dict[str, tuple[str, str]]:
        """The declaration and the entry's value of each field, or of each plain argument."""
        found = {}
        for at, parameter in enumerate(self.kernel.parameters):
            var = parameter.var
            if parameter.in_struct == in_struct:
                found[var.name] = f"{var.type.name} {var.name}", _parameter_value(var, at)
        for at, array in enumerate(self.kernel.passed_arrays):
            if array.home is (Home.FIELD if in_struct else Home.ARGUMENT):
                value = array.name if array.layout is Layout.TABLE else f"a[{at}]"
                found[array.name] = self.pointer(array), value
        return found

    def arguments(self) -> dict[str, tuple[str, str]]:
        kernel = self.kernel
        found = {"d": (f"struct {kernel.name}_view *d", "&d")} if self.fields else {}
        if var := kernel.aliased:
            aim = f"p[{len(kernel.parameters)}] ? &d.{var.name} : &({var.type.name}){{0}}"
            found["w"] = f"{var.type.name} *w", aim
        return found | self.passed(in_struct=False)

    def pointer(self, array: Array) -> str:
        name = f"*restrict {array.name}" if array.restrict else f"*{array.name}"
        if array.layout is Layout.ROWS and array.rows:
            return f"{array.type.name} ({name}){self.syntax.brackets(array.rows)}"
        return f"{_element_type(array)} {name}"

    # The kernel.

    def declarations(self) -> Iterator[str]:
        if self.fields:
            fields = " ".join(f"{field};" for field, _ in self.passed(in_struct=True).values())
            yield f"struct {self.kernel.name}_view {{ {fields} }};"
        yield from (f"void *{holder};" for holder in self.held.values())
        for array in self.kernel.arrays:
            if array.at_file_scope:
                rows = array.rows if array.layout is Layout.ROWS else ()
                length = " / ".join([str(array.capacity), *map(self.syntax.expr, rows)])
                shape = f"[{length} + 1]{self.syntax.brackets(rows)}"
                name = self.syntax.name(array.name)
                yield f"{_STORAGE[array.home]}{_element_type(array)} {name}{shape};"

    def functions(self) -> Iterator[str]:
        kernel = self.kernel
        declarations = {name: declaration for name, (declaration, _) in self.arguments().items()}
        signature = ", ".join(declarations.values()) or "void"
        if kernel.second_call is None:
            yield f"__attribute__((noinline))\nuint64_t {kernel.name}({signature}) {{"
            yield from self.body()
            return
        yield f"__attribute__((always_inline))\nstatic uint64_t {kernel.name}_once({signature}) {{"
        yield from self.body()
        # The caller promises nothing about its own pointers.
        signature = signature.replace("*restrict ", "*")
        yield f"__attribute__((noinline))\nuint64_t {kernel.name}({signature}) {{"
        yield f"  uint64_t first = {self.inlined_call({})};"
        yield f"  return first * 31 + {self.inlined_call(dict(kernel.second_call))};"
        yield "}"

    def inlined_call(self, actuals: Mapping[str, str]) -> str:
        names = [actuals.get(dummy, dummy) for dummy in self.arguments()]
        pointers = {name: f"(void *){name}" for name in self.syntax.arrays} | self.held
        return f"{self.kernel.name}_once({', '.join(pointers.get(name, name) for name in names)})"

    def body(self) -> Iterator[str]:
        kernel = self.kernel
        yield from indented(f"{var.type.name} {var.name} = 1;" for var in kernel.scalars)
        for array in kernel.arrays:
            if array.local:
                yield from indented(self.allocation(array))
        yield from self.syntax.block(kernel.body)
        result = "0"
        for var in kernel.results:
            for lane in range(var.type.lanes):
                value = self.syntax.expr(Lane(var, lane) if var.type.is_vector else var)
                bits = f"real_bits({value})" if var.type.real else f"(uint64_t){value}"
                result = bits if result == "0" else f"({result}) * 31 + {bits}"
        yield from indented(self.syntax.leave(result))
        yield "}"

    def allocation(self, array: Array) -> Iterator[str]:
        extents = (array.length, *array.rows)
        if array.home is Home.STACK:
            yield f"{array.type.name} {array.name}{self.syntax.brackets(extents)};"
            if array.zeroed:
                yield f"memset({array.name}, 0, sizeof {array.name});"
        else:
            size = " * ".join([f"sizeof({array.type.name})", *map(self.syntax.operand, extents)])
            call = f"calloc({size}, 1)" if array.zeroed else f"malloc({size})"
            yield f"{self.pointer(array)} = {call};"

    # The entry, which turns the driver's parameters `p` and pointers `a` into a call.

    def entry(self) -> Iterator[str]:
        name, arguments = self.kernel.name, self.arguments()
        yield f"ENTRY uint64_t enter_{name}(const int64_t *p, void **a) {{"
        yield from indented(self.tables())
        if self.fields:
            values = ", ".join(value for _, value in self.passed(in_struct=True).values())
            yield f"  struct {name}_view d = {{{values}}};"
        yield from (f"  {holder} = {arguments[array][1]};" for array, holder in self.held.items())
        yield from indented(self.copies("{own} = {drivers};"))
        yield f"  uint64_t result = {name}({', '.join(value for _, value in arguments.values())});"
        yield from indented(self.copies("{drivers} = {own};"))
        yield "  return result;"
        yield "}"

    def copies(self, assignment: str) -> Iterator[str]:
        """Copies the arrays at file scope by loops, since `memcpy` would let an address escape."""
        for at, array in enumerate(self.kernel.passed_arrays):
            if array.at_file_scope:
                count = f"p[{len(self.kernel.parameters) + 1 + at}] * {array.values_per_element}"
                own, drivers = (
                    f"(({array.type.name} *){start})[at]"
                    for start in (self.syntax.name(array.name), f"a[{at}]")
                )
                yield f"for (int64_t at = 0; at < {count}; at++)"
                yield "  " + assignment.format(own=own, drivers=drivers)

    def tables(self) -> Iterator[str]:
        """Fills the tables of row pointers. A list is a ring, so no loop walks off its end."""
        arrays = list(enumerate(self.kernel.passed_arrays))
        tables = [(at, array) for at, array in arrays if array.layout is Layout.TABLE]
        for at, parameter in enumerate(self.kernel.parameters if tables else ()):
            var = parameter.var
            yield f"{var.type.name} {var.name} = {_parameter_value(var, at)};"
        without_fields = Syntax(self.kernel, set())
        for at, array in tables:
            name, type_ = array.name, array.type.name
            stride = f"sizeof({type_}) * {without_fields.operand(array.rows[0])}"
            row = f"({type_} *)((uintptr_t)a[{at}] + row * {stride})"
            if array.is_list:
                row = f"({_element_type(array)}){{&{name}[(row + 1) % {TABLE_ROWS}], {row}}}"
            yield f"{_element_type(array)} {name}[{TABLE_ROWS}];"
            yield f"for (size_t row = 0; row < {TABLE_ROWS}; row++)"
            yield f"  {name}[row] = {row};"
