"""C's arithmetic types on an LP64 target, and its conversion rules."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    """An integer or floating-point type, named as C spells it."""

    name: str
    bits: int
    signed: bool = True
    real: bool = False

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def least(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def greatest(self) -> int:
        return self.least + (1 << self.bits) - 1


I8 = Type("int8_t", 8)
I16 = Type("int16_t", 16)
I32 = Type("int", 32)
I64 = Type("int64_t", 64)
U8 = Type("uint8_t", 8, signed=False)
U16 = Type("uint16_t", 16, signed=False)
U32 = Type("unsigned", 32, signed=False)
U64 = Type("uint64_t", 64, signed=False)
F32 = Type("float", 32, real=True)
F64 = Type("double", 64, real=True)


def promoted(type_: Type) -> Type:
    """The type after the integer promotions."""
    return I32 if type_.bits < 32 else type_


def common(left: Type, right: Type) -> Type:
    """The type that the usual arithmetic conversions give to both operands."""
    return max(promoted(left), promoted(right), key=lambda t: (t.real, t.bits, not t.signed))


def unsigned(type_: Type) -> Type:
    """The unsigned type that is as wide as the promoted `type_`."""
    return U64 if type_.bits == 64 else U32
