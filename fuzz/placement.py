"""One input of a kernel, and the line of the driver's script that lays it out in memory."""

from dataclasses import dataclass

from .intervals import Interval, require
from .safety import Footprint, footprint
from .tree import Array, Kernel

MOST_WORK = 3_000_000
_MOST_BLOCK_BYTES = 3 << 20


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
    """`seed` decides the contents of memory; `aimed` is described at `tree.Poke`."""

    values: dict[str, int]
    seed: int
    overlap: Overlap | None = None
    aimed: bool = False


def may_overlap(host: Array, guest: Array) -> bool:
    """Whether C's rules on `restrict` and on effective types let the two share memory."""
    alike = (host.type, host.element_size) == (guest.type, guest.element_size)
    return host.name != guest.name and alike and not host.restrict and not guest.restrict


def script_line(kernel: Kernel, input_: Input, found: Footprint | None = None) -> str:
    """The input as `driver.c` reads it, less the kernel's number; or raises `UnsafeError`."""
    found = found or footprint(kernel, input_.values, input_.aimed)
    require(found.work <= MOST_WORK, "too much work")
    arrays = {array.name: array for array in kernel.passed_arrays}
    # A block holds the elements that may be touched, and the address that the kernel is given.
    blocks = {name: Interval(0, -1) for name in arrays}
    for name in arrays.keys() & found.offsets.keys():
        blocks[name] = found.offsets[name].hull(Interval(0, 0))
    places = {name: (name, 0) for name in arrays}
    if overlap := input_.overlap:
        host, guest, shift = overlap.host, overlap.guest, overlap.shift
        require({host, guest} <= found.offsets.keys(), "an untouched array overlaps")
        require(not {host, guest} <= found.copied, "memcpy between overlapping arrays")
        if overlap.from_end:
            shift += found.offsets[host].high - found.offsets[guest].low
        low, high = blocks.pop(guest)
        blocks[host] = blocks[host].hull(Interval(low + shift, high + shift))
        places[guest] = (host, shift)

    values = [input_.values[parameter.var.name] for parameter in kernel.parameters]
    numbers = [input_.seed, len(values) + 1]
    numbers += [value - (1 << 64) if value >> 63 > 0 else value for value in values]
    numbers += [int(input_.aimed), len(blocks)]
    for name, (low, high) in blocks.items():
        array = arrays[name]
        size = (high - low + 1) * array.element_size
        require(size <= _MOST_BLOCK_BYTES, "too much memory")
        numbers += [array.type.size if array.type.real else 0, size]
    numbers.append(len(places))
    for block, shift in places.values():
        offset = (shift - blocks[block].low) * arrays[block].element_size
        numbers += [list(blocks).index(block), offset]
    return " ".join(map(str, numbers))
