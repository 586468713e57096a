"""One input of a kernel, and the line of the driver's script that lays it out in memory."""

from dataclasses import dataclass

from .intervals import Interval, require
from .safety import Footprint, footprint
from .sparse import special_values
from .tree import Array, Assign, Element, Kernel, Swap, walk

MOST_WORK = 3_000_000
_MOST_BLOCK_BYTES = 3 << 20
# Far from the limits of the integers, which the trip count of a `do` loop must not pass.
_MOST_IN_FORTRAN = 1 << 20


@dataclass(frozen=True)
class Overlap:
    """Puts `guest` `shift` elements after `host`.

    With `from_end`, the shift counts from the last element touched in `host` to the first one
    touched in `guest`: 0 shares one element, and 1 just misses.
    """

    host: str
    guest: str
    shift: int
    from_end: bool


@dataclass(frozen=True)
class Input:
    """`seed` decides the contents of memory; `aimed` is described at `tree.Poke`.

    `zeros` is the share, per thousand, of zeros in the arrays that the kernel tests for them.
    """

    values: dict[str, int]
    seed: int
    overlap: Overlap | None = None
    aimed: bool = False
    zeros: int = 0


def may_overlap(host: Array, guest: Array) -> bool:
    """Whether C's rules on `restrict` and on effective types let the two share memory."""
    alike = (host.type, host.element_size) == (guest.type, guest.element_size)
    return alike and _may_share(host, guest)


def may_reuse(kernel: Kernel, host: Array, guest: Array) -> bool:
    """Whether `guest`, of another type, is only written, and only once `host` is dead."""
    sizes = {host.type.bits // 8, guest.type.bits // 8, host.element_size, guest.element_size}
    if host.type == guest.type or len(sizes) > 1 or not _may_share(host, guest):
        return False
    if kernel.second_call is not None:
        return False
    reused = False
    for statement in kernel.body:
        nodes = list(walk(statement))
        used = [node.array for node in nodes if isinstance(node, Element)]
        targets = [node.target for node in nodes if isinstance(node, Assign)]
        stores = sum(isinstance(t, Element) and t.array == guest.name for t in targets)
        reused |= guest.name in used
        if used.count(guest.name) > stores or (reused and host.name in used):
            return False
        if any(isinstance(node, Swap) for node in nodes):
            return False
    return reused


def _may_share(host: Array, guest: Array) -> bool:
    return host != guest and not any(a.restrict or a.at_file_scope for a in (host, guest))


def script_line(kernel: Kernel, input_: Input, found: Footprint | None = None) -> str:
    """The input as `driver.c` reads it, less the kernel's number; or raises `UnsafeError`.

    The parameters are followed by `aimed`, and by the elements used of each passed array.
    """
    found = found or footprint(kernel, input_.values, input_.aimed)
    require(found.work <= MOST_WORK, "too much work")
    arrays = {array.name: array for array in kernel.passed_arrays}
    # A block holds the elements that may be touched, and the address that the kernel is given.
    blocks = {name: Interval(0, -1) for name in arrays}
    for name in arrays.keys() & found.offsets.keys():
        blocks[name] = found.offsets[name].hull(Interval(0, 0))
    places = {name: (name, 0) for name in arrays}
    counts = [high + 1 for _, high in blocks.values()]
    reals = {name for name, array in arrays.items() if array.type.real}
    for name, (low, high) in blocks.items():
        array = arrays[name]
        require(low == 0 or not (array.at_file_scope or kernel.fortran), "a negative subscript")
        require(high < array.capacity or not array.at_file_scope, "leaves an array at file scope")
    if overlap := input_.overlap:
        host, guest, shift = overlap.host, overlap.guest, overlap.shift
        require({host, guest} <= found.offsets.keys(), "an untouched array overlaps")
        require(not {host, guest} <= found.copied, "memcpy between overlapping arrays")
        pair = arrays[host], arrays[guest]
        require(may_overlap(*pair) or may_reuse(kernel, *pair), "may not share memory")
        if guest in reals:
            reals.add(host)  # So that the driver takes all NaNs in the block to be alike.
        if overlap.from_end:
            shift += found.offsets[host].high - found.offsets[guest].low
        low, high = blocks.pop(guest)
        blocks[host] = blocks[host].hull(Interval(low + shift, high + shift))
        places[guest] = (host, shift)

    values = [input_.values[parameter.var.name] for parameter in kernel.parameters]
    require(not kernel.fortran or all(abs(v) <= _MOST_IN_FORTRAN for v in values), "too large")
    numbers = [input_.seed, len(values) + 1 + len(counts)]
    numbers += [value - (1 << 64) if value >> 63 > 0 else value for value in values]
    numbers += [int(input_.aimed), *counts, len(blocks)]
    special = special_values(kernel, input_.zeros, input_.seed)
    for name, (low, high) in blocks.items():
        array = arrays[name]
        size = (high - low + 1) * array.element_size
        require(size <= _MOST_BLOCK_BYTES, "too much memory")
        numbers += [array.type.lane.size if name in reals else 0, size]
        numbers += [array.type.lane.size, *special[name]]
    numbers.append(len(places))
    for block, shift in places.values():
        offset = (shift - blocks[block].low) * arrays[block].element_size
        numbers += [list(blocks).index(block), offset]
    return " ".join(map(str, numbers))
