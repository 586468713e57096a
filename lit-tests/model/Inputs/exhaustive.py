"""Prints a program that tries one family of operations on every value of 4 to 8 bits.

    exhaustive.py compares|casts|division

Each operation is a function `kernel_*` that runs over all `%x` and gets every `%y` as an argument.
It adds to a cell that the operation picks, so a wrong domain or subscript changes the output.
"""

import sys
from collections.abc import Iterator

WIDTHS = range(4, 9)
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]

# A name, the width of %x and %y, and instructions that give the i1 %runs and the i64 %index.
Case = tuple[str, int, list[str]]

KERNEL = """
define void @kernel_{name}(ptr %A, i{bits} %y) {{
entry:
  br label %loop
loop:
  %i = phi i64 [ {least}, %entry ], [ %next, %latch ]
  %x = trunc i64 %i to i{bits}
  {body}
  br i1 %runs, label %store, label %latch
store:
  %cell = getelementptr i64, ptr %A, i64 %index
  %old = load i64, ptr %cell
  %scaled = mul i64 %old, 31
  %odd = or i64 %scaled, 1
  %new = add i64 %odd, %i
  store i64 %new, ptr %cell
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, {end}
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}

define void @call_{name}(ptr %A, i64 %wide) {{
  %y = trunc i64 %wide to i{bits}
  call void @kernel_{name}(ptr %A, i{bits} %y)
  ret void
}}
"""

DRIVER = """
@format = constant [9 x i8] c"%016llx\\0A\\00"
declare i32 @printf(ptr, ...)

define void @try(ptr %call, i64 %count) {
entry:
  %cells = alloca [1024 x i64]
  call void @llvm.memset.p0.i64(ptr %cells, i8 0, i64 8192, i1 false)
  %A = getelementptr i64, ptr %cells, i64 512
  br label %calls
calls:
  %y = phi i64 [ 0, %entry ], [ %y.next, %calls ]
  call void %call(ptr %A, i64 %y)
  %y.next = add i64 %y, 1
  %more.calls = icmp ult i64 %y.next, %count
  br i1 %more.calls, label %calls, label %fold
fold:
  %k = phi i64 [ 0, %calls ], [ %k.next, %fold ]
  %hash = phi i64 [ 1, %calls ], [ %hash.next, %fold ]
  %cell = getelementptr i64, ptr %cells, i64 %k
  %value = load volatile i64, ptr %cell
  %mixed = xor i64 %hash, %value
  %hash.next = mul i64 %mixed, 1099511628211
  %k.next = add i64 %k, 1
  %more = icmp ult i64 %k.next, 1024
  br i1 %more, label %fold, label %exit
exit:
  call i32 (ptr, ...) @printf(ptr @format, i64 %hash.next)
  ret void
}
"""


def compares() -> Iterator[Case]:
    for bits in WIDTHS:
        for predicate in PREDICATES:
            test = f"%runs = icmp {predicate} i{bits} %x, %y"
            yield f"{predicate}_{bits}", bits, [test, "%index = add i64 %i, 0"]


def casts() -> Iterator[Case]:
    for bits in WIDTHS:
        for cast in ["sext", "zext"]:
            start = ["%runs = or i1 1, 1", f"%sum = add i{bits} %x, %y"]
            yield f"{cast}_{bits}", bits, [*start, f"%index = {cast} i{bits} %sum to i64"]
            for narrow in range(3, bits):
                ends = [f"%low = trunc i{bits} %sum to i{narrow}", f"%index = {cast} i{narrow} %low to i64"]
                yield f"{cast}_{bits}_{narrow}", bits, start + ends


def division() -> Iterator[Case]:
    for bits in WIDTHS:
        half = 1 << (bits - 1)
        # The least value divided by -1 is undefined.
        divisors = [d for d in range(-half, half) if d not in (0, -1)] if bits == 4 else [-half, -3, 4, 7]
        amounts = range(1, bits) if bits == 4 else [2, bits - 1]
        operands = {
            **dict.fromkeys(["sdiv", "srem", "udiv", "urem"], divisors),
            **dict.fromkeys(["shl", "lshr", "ashr"], amounts),
            "and": [3, 6, -4],
        }
        for op, constants in operands.items():
            cast = "sext" if op in ("sdiv", "srem", "ashr") else "zext"
            for constant in constants:
                body = [
                    "%runs = or i1 1, 1",
                    f"%value = {op} i{bits} %x, {constant}",
                    f"%index = {cast} i{bits} %value to i64",
                ]
                yield f"{op}_{bits}_{constant % (2 * half)}", bits, body


def main() -> None:
    cases = list({"compares": compares, "casts": casts, "division": division}[sys.argv[1]]())
    print('target triple = "x86_64-unknown-linux-gnu"', DRIVER)
    for name, bits, body in cases:
        half = 1 << (bits - 1)
        print(KERNEL.format(name=name, bits=bits, least=-half, end=half, body="\n  ".join(body)))
    print("define i32 @main() {")
    for name, bits, body in cases:
        print(f"  call void @try(ptr @call_{name}, i64 {1 << bits if '%y' in ''.join(body) else 1})")
    print("  ret i32 0\n}")


if __name__ == "__main__":
    main()
