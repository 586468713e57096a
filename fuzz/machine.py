"""The machine that programs are built for and run on, and the LLVM that builds them."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

# The workers inherit the choice through the environment.
VARIABLE = "FUZZ_MACHINE"
_AARCH64 = ("--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld", "-ffp-contract=off")


def tool(name: str) -> str:
    if config := os.environ.get("LLVM_CONFIG"):
        folder = subprocess.check_output([config, "--bindir"], text=True).strip()
        return os.path.join(folder, name)
    return f"{name}-22"


@dataclass(frozen=True)
class Machine:
    """With `flags`, those replace a program's choice of processor."""

    flags: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    emulator: tuple[str, ...] = ()
    threads: tuple[str, ...] = ("-fopenmp",)

    def adapted(self, flags: Sequence[str]) -> list[str]:
        if not self.flags:
            return list(flags)
        foreign = ("-march", "-mprefer", *["-fopenmp"] * bool(self.emulator))
        return [*(own for own in flags if not own.startswith(foreign)), *self.flags]


MACHINES = {
    "native": Machine(),
    "dispatch": Machine(("-march=x86-64",), ("dispatch",)),
    "neon": Machine(
        (*_AARCH64, "-mcpu=neoverse-n1"), (), ("qemu-aarch64", "-cpu", "neoverse-n1"), ("-lgomp",)
    ),
    "sve": Machine(
        (*_AARCH64, "-march=armv8.2-a+sve", "-msve-vector-bits=256"),
        (),
        ("qemu-aarch64", "-cpu", "max,sve256=on,sve-default-vector-length=32"),
        ("-lgomp",),
    ),
}


def machine() -> Machine:
    return MACHINES[os.environ.get(VARIABLE, "native")]
