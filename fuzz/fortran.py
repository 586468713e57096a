"""Prints what surrounds the bodies of kernels in Fortran: a module, callers and entries."""

from collections.abc import Iterator, Mapping, Sequence

from .c_syntax import indented
from .fortran_syntax import TYPES, Syntax
from .tree import Array, Const, Cursor, Expr, Home, Kernel, Layout, Let, Loop, walk

_MODULE_HEAD = """\
module kernels
use iso_c_binding, only: c_ptr, c_f_pointer
implicit none
interface
  integer(8) function real_bits(x) bind(c)
    real(8), value :: x
  end function
  subroutine copy_bytes(to, from, bytes) bind(c)
    type(*) :: to(*), from(*)
    integer(8), value :: bytes
  end subroutine
end interface"""
_ENTRY_DUMMIES = ("  integer(8) :: p(0:*), hash", "  type(c_ptr) :: pointers(0:*)")
# Stands for the unknown last column of an assumed-size array; no block of the driver has more.
_LAST_COLUMN = 1 << 20


def fortran_module(kernels: Sequence[Kernel]) -> str:
    """The kernels, and the function `enter` through which the driver calls them."""
    printers = [_Printer(kernel) for kernel in kernels]
    lines = [_MODULE_HEAD, *(line for p in printers for line in p.declarations()), "contains"]
    for printer in printers:
        lines += ["", *printer.subroutines(), *printer.entry()]
    lines += ["", "function enter(kernel, p, pointers) result(hash) bind(c)"]
    lines += ["  integer(8), value :: kernel", *_ENTRY_DUMMIES, "  hash = 0"]
    for at, kernel in enumerate(kernels):
        lines.append(f"  if (kernel == {at}) call enter_{kernel.name}(p, pointers, hash)")
    return "\n".join([*lines, "end function", "end module\n"])


class _Printer:
    """A held array is an allocatable of the module, which the entry fills and reads back."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.syntax = Syntax(kernel)
        self.held = {a.name: f"{kernel.name}_{a.name}" for a in kernel.arrays if a.held}
        self.dummies = [p.var.name for p in kernel.parameters]
        self.dummies += [*(array.name for array in kernel.passed_arrays), "hash"]

    def declarations(self) -> Iterator[str]:
        for name, holder in self.held.items():
            yield f"{TYPES[self.syntax.arrays[name].type]}, allocatable :: {holder}(:)"
        for (name, _), section in self.syntax.sections.items():
            yield f"{TYPES[self.syntax.arrays[name].type]}, pointer :: {section}(:, :)"

    def subroutines(self) -> Iterator[str]:
        kernel = self.kernel
        # `bind(c)` keeps the name that the trace prints.
        outermost = f"subroutine {kernel.name}({', '.join(self.dummies)}) bind(c)"
        if kernel.second_call is None:
            yield outermost
            yield from self.body()
            return
        yield f"subroutine {kernel.name}_once({', '.join(self.dummies)})"
        yield from self.body()
        yield outermost
        yield from indented(self.dummy_declarations())
        yield from indented(self.inlined_call({}))
        yield from indented(self.inlined_call(dict(kernel.second_call)))
        yield "end subroutine"

    def inlined_call(self, actuals: Mapping[str, str]) -> Iterator[str]:
        names = [actuals.get(dummy, dummy) for dummy in self.dummies]
        yield "!dir$ forceinline"
        yield f"call {self.kernel.name}_once({', '.join(self.held.get(n, n) for n in names)})"

    def dummy_declarations(self) -> Iterator[str]:
        for parameter in self.kernel.parameters:
            yield f"{TYPES[parameter.var.type]}, value :: {parameter.var.name}"
        for array in self.kernel.passed_arrays:
            yield f"{TYPES[array.type]} :: {array.name}({self.bounds(array)})"
        yield from (f"target :: {name}" for name in sorted({n for n, _ in self.syntax.sections}))
        yield "integer(8) :: hash"

    def associations(self) -> Iterator[str]:
        for (name, increment), section in self.syntax.sections.items():
            rows = f"::{self.syntax.expr(increment)}"
            yield f"{section}(0:, 0:) => {name}({rows}, :{_LAST_COLUMN})"
            # After an external call, the optimizer no longer knows what the descriptor holds.
            yield f"call copy_bytes({name}, {name}, 0_8)"

    def bounds(self, array: Array) -> str:
        inner: list[Expr] = list(reversed(array.rows)) if array.has_brackets else []
        if array.layout is Layout.RECORDS:
            inner.append(Const(array.fields))
        length = array.length
        for row in () if array.has_brackets else array.rows:
            length *= row
        lasts = [self.syntax.expr(extent - 1) for extent in inner]
        lasts.append(self.syntax.expr(length - 1) if array.local else "*")
        return ", ".join(f"0:{last}" for last in lasts)

    def body(self) -> Iterator[str]:
        kernel, nodes = self.kernel, list(walk(self.kernel.body))
        variables = [node.counter for node in nodes if isinstance(node, Loop)]
        variables += [node.name for node in nodes if isinstance(node, Let | Cursor)]
        temporaries = [array for array in kernel.arrays if array.local]
        yield from indented(self.dummy_declarations())
        for var in dict.fromkeys([*kernel.scalars, *variables]):
            yield f"  {TYPES[var.type]} :: {var.name}"
        for array in temporaries:
            if array.home is Home.HEAP:
                colons = ", ".join(":" * (array.rank if array.has_brackets else 1))
                yield f"  {TYPES[array.type]}, allocatable :: {array.name}({colons})"
            else:
                yield f"  {TYPES[array.type]} :: {array.name}({self.bounds(array)})"
        for array in temporaries:
            if array.home is Home.HEAP:
                yield f"  allocate({array.name}({self.bounds(array)}))"
            yield f"  {array.name} = 0"
        yield from (f"  {var.name} = 1" for var in kernel.scalars)
        yield from indented(self.associations())
        yield from self.syntax.block(kernel.body)
        for var in kernel.results:
            yield f"  hash = ieor(ishftc(hash, 7), real_bits(real({var.name}, 8)))"
        yield "end subroutine"

    def entry(self) -> Iterator[str]:
        kernel = self.kernel
        values = [
            f"real(p({at}), {p.var.type.size}) / 7"
            if p.var.type.real
            else f"int(p({at}), {p.var.type.size})"
            for at, p in enumerate(kernel.parameters)
        ]
        before, after = [], []
        yield f"subroutine enter_{kernel.name}(p, pointers, hash)"
        yield from _ENTRY_DUMMIES
        for at, array in enumerate(kernel.passed_arrays):
            name = f"{array.name}_view"
            count = f"p({len(kernel.parameters) + 1 + at}) * {array.values_per_element}"
            yield f"  {TYPES[array.type]}, pointer, contiguous :: {name}(:)"
            values.append(name)
            before.append(f"call c_f_pointer(pointers({at}), {name}, [{count}])")
            if holder := self.held.get(array.name):
                size = f"{count} * {array.type.size}"
                before.append(f"if (allocated({holder})) deallocate({holder})")
                before.append(f"allocate({holder}({count}))")
                before.append(f"call copy_bytes({holder}, {name}, {size})")
                after.append(f"call copy_bytes({name}, {holder}, {size})")
        call = f"call {kernel.name}({', '.join([*values, 'hash'])})"
        yield from indented([*before, "!dir$ noinline", call, *after])
        yield "end subroutine"
