"""Runs a tool under a time limit."""

import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

_PLUGIN_VARIABLES = ("ORTHANT_OPTIONS", "ORTHANT_ROTATE_VERSIONS", "ORTHANT_LANES_FIRST")
_NOISE = re.compile(r"remark: |: (optimized|original)$|^PLEASE submit")


class HarnessError(Exception):
    """Something other than the code under test went wrong, so the campaign cannot go on."""


@dataclass(frozen=True)
class Finished:
    """`status` is `None` if the time limit ended the process."""

    status: int | None
    stdout: str
    stderr: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def complaint(self) -> str:
        """How the process ended, with the start of what it said apart from remarks and traces."""
        if self.status is None:
            return "over the time limit"
        ending = signal.strsignal(-self.status) if self.status < 0 else f"status {self.status}"
        said = [line for line in self.stderr.splitlines() if not _NOISE.search(line)]
        return "\n".join([str(ending), *(line[:200] for line in said[:8])])


@dataclass(frozen=True)
class Command:
    words: list[str]
    variables: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.variables.items()]
        return " ".join([*settings, shlex.join(self.words)])

    def run(self, folder: Path, seconds: float, stdin: str = "") -> Finished:
        inherited = {name: v for name, v in os.environ.items() if name not in _PLUGIN_VARIABLES}
        try:
            child = subprocess.Popen(
                self.words,
                cwd=folder,
                env=inherited | self.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise HarnessError(f"cannot run {self.words[0]}: {error.strerror}") from error
        with child:
            try:
                stdout, stderr = child.communicate(stdin, seconds)
                return Finished(child.returncode, stdout, stderr)
            except subprocess.TimeoutExpired:
                return Finished(None, "", "")
            finally:
                if child.returncode is None:
                    # The whole group, because clang's driver has children of its own.
                    os.killpg(child.pid, signal.SIGKILL)

    def must_run(self, folder: Path, stdin: str = "") -> Finished:
        finished = self.run(folder, 300, stdin)
        if not finished.ok:
            raise HarnessError(f"{self}: {finished.complaint}")
        return finished
