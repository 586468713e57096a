"""Builds programs with and without the plugin, runs them, and compares."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from .config import CLANG, Config
from .machine import machine
from .process import Command, Finished
from .program import Program, script, source
from .tally import internal_error

DRIVER = Path(__file__).with_name("driver.c")
SANITIZERS = ("address,undefined", "memory")
_RUN_SECONDS = 20
_TRAPPED = " trapped"


class Fault(Enum):
    MISMATCH = "mismatch"
    TRAP = "floating-point trap"
    COMPILER_CRASH = "compiler crash"
    COMPILER_HANG = "compiler hang"
    INTERNAL_ERROR = "internal error"
    CRASH = "crash"
    HANG = "hang"
    UNDEFINED = "undefined behaviour in the generated program"


@dataclass
class Outcome:
    """`differing` holds the positions of the programs that a mismatch is about."""

    fault: Fault | None = None
    detail: str = ""
    diagnostics: str = ""
    trace: str = ""
    output: str = ""
    differing: list[int] = field(default_factory=list)

    def same_fault(self, other: "Outcome") -> bool:
        return (self.fault, self.output) == (other.fault, other.output)

    def __str__(self) -> str:
        fault = self.fault.value if self.fault else "no fault"
        return ": ".join([fault, *self.detail.splitlines()[:2]])


def compile_with(commands: Sequence[Command], folder: Path, seconds: float) -> Outcome:
    outcome = Outcome()
    for command in commands:
        finished = command.run(folder, seconds)
        outcome.diagnostics += finished.stderr
        if not finished.ok:
            fault = Fault.COMPILER_HANG if finished.status is None else Fault.COMPILER_CRASH
            return Outcome(fault, finished.complaint)
    if remark := internal_error(outcome.diagnostics):
        outcome.fault, outcome.detail = Fault.INTERNAL_ERROR, remark
    return outcome


def execute(outcome: Outcome, command: Command, folder: Path, stdin: str = "") -> Outcome:
    """Runs what `compile_with` built, if it built anything, and adds the result to `outcome`."""
    if not outcome.fault:
        finished = command.run(folder, _RUN_SECONDS, stdin)
        outcome.output, outcome.trace = finished.stdout, finished.stderr
        if not finished.ok:
            outcome.fault = Fault.HANG if finished.status is None else Fault.CRASH
            outcome.detail = finished.complaint
    return outcome


def _trapping(output: str) -> set[int]:
    """The numbers of the inputs that trapped."""
    return {at for at, line in enumerate(output.splitlines()) if line.endswith(_TRAPPED)}


def _sanitizer_flags(sanitizer: str) -> list[str]:
    return [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all"] if sanitizer else []


def build_drivers(folder: Path) -> None:
    """Compiles the driver once for plain builds and once for each sanitizer."""
    for sanitizer in ("",) if machine().emulator else ("", *SANITIZERS):
        flags = ["-O2", "-w", *machine().flags, *_sanitizer_flags(sanitizer), "-c"]
        Command([CLANG, *flags, str(DRIVER), "-o", f"driver{sanitizer}.o"]).must_run(folder)


@dataclass(frozen=True)
class Bench:
    """A folder to build in, the folder of `build_drivers`, and the plugin under test."""

    folder: Path
    drivers: Path
    plugin: Path | None
    compile_seconds: float

    def check(self, programs: Sequence[Program], config: Config) -> Outcome:
        """Compares `programs` under `config` with their unoptimized build."""
        expected = self._unoptimized(programs, config, "")
        if not expected.ok:
            return Outcome(Fault.UNDEFINED, expected.complaint)
        outcome = self._optimized(programs, config, self.plugin)
        if outcome.fault:
            return outcome
        got, wanted = (text.replace(_TRAPPED, "") for text in (outcome.output, expected.stdout))
        inputs: set[int] = set()
        if got != wanted:
            outcome.fault = Fault.MISMATCH
            rows = zip(got.splitlines(), wanted.splitlines(), strict=False)
            inputs = {at for at, (ours, theirs) in enumerate(rows) if ours != theirs}
        elif inputs := _trapping(outcome.output) - _trapping(expected.stdout):
            # LLVM speculates arithmetic too, so only a trap that its own build lacks is a fault.
            inputs -= _trapping(self._optimized(programs, config, None).output)
            outcome.fault = Fault.TRAP if inputs else None
        owners = [at for at, program in enumerate(programs) for _ in program.lines]
        outcome.differing = sorted({owners[at] for at in inputs})
        return outcome

    def sanitize(
        self, programs: Sequence[Program], config: Config, sanitizers: Sequence[str] = SANITIZERS
    ) -> Outcome:
        """Looks for undefined behaviour in `programs` themselves; flang has no sanitizers."""
        config = replace(config, traps=False)  # A trap skips the cleanup of its call.
        for sanitizer in () if config.fortran or machine().emulator else sanitizers:
            finished = self._unoptimized(programs, config, sanitizer)
            if not finished.ok:
                return Outcome(Fault.UNDEFINED, finished.complaint)
        return Outcome()

    def _optimized(
        self, programs: Sequence[Program], config: Config, plugin: Path | None
    ) -> Outcome:
        commands = config.build(plugin, "actual", [str(self.drivers / "driver.o")])
        seconds = self.compile_seconds * (1 + len(programs) // 5)
        outcome = compile_with(commands, self.folder, seconds)
        return execute(outcome, config.start("actual"), self.folder, script(programs))

    def _unoptimized(self, programs: Sequence[Program], config: Config, sanitizer: str) -> Finished:
        (self.folder / config.source).write_text(source(programs))
        extra = [*_sanitizer_flags(sanitizer), str(self.drivers / f"driver{sanitizer}.o")]
        config.oracle("expected", extra).must_run(self.folder)
        return config.start_oracle("expected").run(self.folder, _RUN_SECONDS, script(programs))
