"""C's arithmetic types on an LP64 target, and its conversion rules."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    """An integer or floating-point type, or a vector of `lanes` of them, as C spells it."""

    name: str
    bits: int
    signed: bool = True
    real: bool = False
    lanes: int = 1

    @property
    def size(self) -> int:
        return self.bits // 8 * self.lanes

    @property
    def is_vector(self) -> bool:
        return self.lanes > 1

    @property
    def lane(self) -> "Type":
        return replace(self, name=self.name.partition("_x")[0], lanes=1)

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
I32X4, U32X4, F32X4, F64X2 = VECTORS = tuple(
    replace(lane, name=f"{lane.name}_x{lanes}", lanes=lanes)
    for lane, lanes in ((I32, 4), (U32, 4), (F32, 4), (F64, 2))
)


def promoted(type_: Type) -> Type:
    """The type after the integer promotions."""
    return I32 if type_.bits < 32 else type_


def common(left: Type, right: Type) -> Type:
    """The type that the usual arithmetic conversions give to both operands."""
    sides = promoted(left), promoted(right)
    return max(sides, key=lambda t: (t.lanes, t.real, t.bits, not t.signed))


def unsigned(type_: Type) -> Type:
    """The unsigned type that is as wide as the promoted `type_`."""
    return U64 if type_.bits == 64 else U32
