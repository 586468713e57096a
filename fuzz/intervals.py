"""Interval arithmetic that follows C's integer semantics and notices undefined behaviour.

An interval of an unsigned type stands for its values modulo 2**bits, and is only reduced where
the difference shows. So `i - first` stays small while `i` runs through zero.
"""

from typing import NamedTuple

from .scalars import Type


class UnsafeError(Exception):
    """The kernel may have undefined behaviour on this input, or take too long."""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise UnsafeError(otherwise)


class Interval(NamedTuple):
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def fits(self, type_: Type) -> bool:
        return type_.least <= self.low and self.high <= type_.greatest


def everything(type_: Type) -> Interval:
    return Interval(type_.least, type_.greatest)


def wrapped(value: Interval, type_: Type) -> Interval:
    """The values of `type_` that are congruent to those in `value`."""
    shift = (value.low - type_.least) >> type_.bits << type_.bits
    result = Interval(value.low - shift, value.high - shift)
    return result if result.fits(type_) else everything(type_)


def converted(value: Interval, source: Type, target: Type) -> Interval:
    """The result of a cast. The interval of a floating-point value means nothing."""
    if target.real or source == target:
        return value
    require(not source.real, "a floating-point value may not fit an integer")
    return wrapped(value if target.bits <= source.bits else wrapped(value, source), target)


def apply(operator: str, x: Interval, y: Interval, type_: Type) -> Interval:
    """The result of an arithmetic operator on two operands of the integer type `type_`."""
    if operator not in ("+", "-", "*"):
        x, y = wrapped(x, type_), wrapped(y, type_)
    result = _exact(operator, x, y, type_)
    require(not type_.signed or result.fits(type_), "signed overflow")
    return result


def _exact(operator: str, x: Interval, y: Interval, type_: Type) -> Interval:
    match operator:
        case "+":
            return Interval(x.low + y.low, x.high + y.high)
        case "-":
            return Interval(x.low - y.high, x.high - y.low)
        case "*":
            return _spanning([a * b for a in x for b in y])
        case "/" | "%":
            require(y.low > 0 or y.high < 0, "division by zero")
            quotient = _spanning([_truncated_quotient(a, b) for a in x for b in y])
            require(quotient.fits(type_), "division overflows")
            most = max(-y.low, y.high) - 1
            remainder = Interval(max(min(x.low, 0), -most), min(max(x.high, 0), most))
            return quotient if operator == "/" else remainder
        case "<<" | ">>":
            require(y.low >= 0 and y.high < type_.bits, "shift out of range")
            require(operator == ">>" or x.low >= 0, "left shift of a negative value")
            return _spanning([a << b if operator == "<<" else a >> b for a in x for b in y])
        case "MIN":
            return Interval(min(x.low, y.low), min(x.high, y.high))
        case "MAX":
            return Interval(max(x.low, y.low), max(x.high, y.high))
        case "&" if x.low >= 0 or y.low >= 0:
            return Interval(0, min(side.high for side in (x, y) if side.low >= 0))
        case _:
            return everything(type_)


def _spanning(values: list[int]) -> Interval:
    return Interval(min(values), max(values))


def _truncated_quotient(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)
