"""Runs compilers and benchmark programs."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

LIMIT_S = 300
# These override what OpenBLAS detects, and can select a kernel for an older CPU.
OPENBLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Failure(Exception):
    """A build or a run that ended badly."""


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str

    def field(self, name: str) -> str:
        """The rest of the last line on stderr that starts with `name`."""
        values: list[str] = re.findall(rf"^{name} +(.+)$", self.stderr, re.MULTILINE)
        if not values:
            raise Failure(f"no line '{name} ...' on stderr")
        return values[-1]


def execute(
    command: Sequence[str | Path],
    threads: int = 1,
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> Output:
    env = {name: value for name, value in os.environ.items() if name not in OPENBLAS_OVERRIDES}
    env |= {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1", **(variables or {})}
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, check=False, capture_output=True, text=True, timeout=LIMIT_S, env=env, cwd=cwd
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{name}: no end after {LIMIT_S} s") from None
    except OSError as error:
        raise Failure(f"{name}: {error.strerror}") from None
    if done.returncode:
        raise Failure(f"{name}: exit {done.returncode}\n{done.stderr[-2000:]}".strip())
    return Output(done.stdout, done.stderr)
