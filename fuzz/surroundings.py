"""Draws what surrounds a finished nest, and tells which surroundings a kernel has."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

from .builder import Builder
from .disguises import DISGUISES
from .placement import may_reuse
from .tree import Array, Call, Const, Cursor, Home, Kernel, Layout, Probe, Role, Swap, walk


def surrounded(b: Builder, kernel: Kernel) -> Kernel:
    if b.only_in_c(0.25):
        kernel = _at_file_scope(b, kernel)
    if b.chance(0.6 if b.fortran else 0.1):
        kernel = _inlined_twice(b, kernel)
    return kernel


def _at_file_scope(b: Builder, kernel: Kernel) -> Kernel:
    """Moves some arrays out of the arguments; tables of one dimension most often."""
    swaps = [node for node in walk(kernel.body) if isinstance(node, Swap)]
    swapped = {name for swap in swaps for name in (swap.first, swap.second)}
    home = b.weighted({Home.STATIC: 4, Home.GLOBAL: 1, Home.THREAD: 2})

    def moved(array: Array) -> Array:
        if array.local or array.layout is Layout.TABLE or array.name in swapped:
            return array
        if not b.chance(0.8 if array.rank == 1 else 0.4):
            return array
        if array.layout is Layout.ROWS and not all(isinstance(r, Const) for r in array.rows):
            array = replace(array, layout=Layout.FLAT)
        return replace(array, home=home, restrict=False)

    return replace(kernel, arrays=tuple(map(moved, kernel.arrays)))


def _inlined_twice(b: Builder, kernel: Kernel) -> Kernel:
    """The second call rotates some of the arguments that are alike, so none is passed twice."""
    alike: dict[Hashable, list[str]] = defaultdict(list)
    for array in kernel.arrays:
        if array.home is Home.ARGUMENT and array.layout is not Layout.TABLE:
            alike[array.type, array.rank, array.element_size, array.restrict].append(array.name)
    for parameter in kernel.parameters if b.chance(0.2) else ():
        if parameter.role is Role.SIZE and not parameter.in_struct:
            alike[parameter.var.type].append(parameter.var.name)
    second_call: list[tuple[str, str]] = []
    for names in map(b.shuffled, alike.values()):
        if len(names) > 1:
            moved = names[: b.rng.randint(2, len(names))]
            second_call += zip(moved, [*moved[1:], moved[0]], strict=True)
    share = b.pick(0, 0.7, 1, 1)
    arrays = (replace(a, held=a.home is Home.ARGUMENT and b.chance(share)) for a in kernel.arrays)
    return replace(kernel, arrays=tuple(arrays), second_call=tuple(second_call))


def _any_array(test: Callable[[Array], bool]) -> Callable[[Kernel], bool]:
    return lambda kernel: any(map(test, kernel.arrays))


SURROUNDINGS: dict[str, Callable[[Kernel], bool]] = {
    "restrict": _any_array(lambda array: array.restrict),
    "static": _any_array(lambda array: array.home is Home.STATIC),
    "global": _any_array(lambda array: array.home is Home.GLOBAL),
    "thread-local": _any_array(lambda array: array.home is Home.THREAD),
    "records": _any_array(lambda array: array.layout is Layout.RECORDS),
    "lists": _any_array(lambda array: array.is_list),
    "reuse": lambda k: any(may_reuse(k, a, b) for a in k.passed_arrays for b in k.passed_arrays),
    "inlined": lambda k: k.second_call is not None,
    "helpers": lambda k: any(
        isinstance(node, Call) and node.function in ("damped", "scrambled") for node in walk(k.body)
    ),
    "probes": lambda k: any(isinstance(node, Probe) for node in walk(k.body)),
    "vectors": lambda k: (
        any(a.type.is_vector for a in k.arrays) or any(p.var.type.is_vector for p in k.parameters)
    ),
    "cursors": lambda k: any(isinstance(node, Cursor) for node in walk(k.body)),
    "steps": lambda k: any(p.role is Role.SPACING for p in k.parameters),
    "pitches": lambda k: any(p.role is Role.PITCH for p in k.parameters),
    "disguises": lambda k: k.name.rpartition("_")[0] in (shape.__name__ for shape in DISGUISES),
    "fortran": lambda k: k.fortran,
}


def surroundings_of(kernel: Kernel) -> set[str]:
    return {name for name, test in SURROUNDINGS.items() if test(kernel)}
