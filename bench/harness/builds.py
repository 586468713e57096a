"""The compilers and flags under comparison, and a cache of their binaries."""

import hashlib
import platform
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .process import execute

BENCH = Path(__file__).resolve().parent.parent
TARGET = BENCH.parent / "target"
BINARIES = TARGET / "bench" / "bin"

COMPILERS = {
    ".c": ["clang-22"],
    ".cpp": ["clang++-22", "-std=c++20"],
    # flang fuses multiply-adds across statements by default, which no reordering keeps.
    ".f90": ["flang-22", "-ffp-contract=off"],
}
OPTIMIZE = ["-O3", "-march=native"]
POLLY_OPTIONS = [
    ["-polly"],
    ["-polly", "-polly-vectorizer=stripmine", "-polly-invariant-load-hoisting"],
]


@dataclass(frozen=True)
class Build:
    """One way to compile a program. Builds of the same name compete, and the fastest counts.

    `variables` go into the compiler's environment.
    """

    name: str
    flags: tuple[str, ...] = ()
    cached: bool = True
    variables: tuple[tuple[str, str], ...] = ()

    def with_flags(self, flags: tuple[str, ...]) -> "Build":
        return replace(self, flags=(*self.flags, *flags))


CLANG = Build("clang")
OPENBLAS = Build("OpenBLAS", ("-DOPENBLAS", "-lopenblas"))
POLLY = "Polly"
ORTHANT = "Orthant"
OLD = "old"


def llvm(*options: str) -> tuple[str, ...]:
    return tuple(word for option in options for word in ("-mllvm", option))


def polly_builds(parallel: bool) -> list[Build]:
    threads = (*llvm("-polly-parallel"), "-fopenmp") if parallel else ()
    return [Build(POLLY, llvm(*options) + threads) for options in POLLY_OPTIONS]


def orthant_build(plugin: Path, parallel: bool, name: str = ORTHANT) -> Build:
    threads = (*llvm("-orthant-parallel"), "-fopenmp") if parallel else ()
    return Build(name, (f"-fpass-plugin={plugin.resolve()}", *threads), cached=False)


@cache
def compiler_version(compiler: str) -> str:
    return execute([compiler, "--version"]).stdout.splitlines()[0]


@cache
def cpu() -> str:
    """The processor's name, and what `-march=native` means on it."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text() if info.exists() else "")
    driver = execute([*COMPILERS[".c"], *OPTIMIZE, "-###", "-c", "-xc", "-"]).stderr
    target = re.search(r'"-target-cpu" "(.+?)"', driver)
    return f"{model[1] if model else platform.machine()} ({target[1] if target else 'generic'})"


def fingerprint(source: Path, build: Build) -> str:
    """A digest of everything that a cached binary depends on."""
    compiler = COMPILERS[source.suffix]
    headers = [BENCH / "bench.h", *sorted(source.parent.glob("*.h"))]
    texts = [path.read_text() for path in (source, *headers)]
    inputs = [*texts, *compiler, *OPTIMIZE, *build.flags, compiler_version(compiler[0]), cpu()]
    return hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:16]


def compile_program(source: Path, build: Build, scratch: Path) -> Path:
    """The binary of `source`: in the cache if the build allows that, or else in `scratch`."""
    folder = BINARIES if build.cached else scratch
    binary = folder / f"{source.stem}-{build.name.lower()}-{fingerprint(source, build)}"
    if binary.exists():
        return binary
    folder.mkdir(parents=True, exist_ok=True)
    # A folder of its own takes flang's module files, and keeps half a binary out of the cache.
    with tempfile.TemporaryDirectory(dir=folder) as work:
        command = [*COMPILERS[source.suffix], *OPTIMIZE, str(source), *build.flags, "-lm"]
        execute([*command, "-o", "program"], cwd=Path(work), variables=dict(build.variables))
        shutil.move(Path(work) / "program", binary)
    return binary
