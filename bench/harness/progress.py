"""Progress on stderr: a line for each finished case and, on a terminal, the current step."""

import sys
from dataclasses import dataclass

from .measure import Case, Result
from .table import cell, mark

ERASE_LINE = "\r\x1b[K"


@dataclass
class Progress:
    total: int
    done: int = 0

    def prefix(self, case: Case) -> str:
        erase = ERASE_LINE if sys.stderr.isatty() else ""
        return f"{erase}[{self.done + 1:2}/{self.total}] {case.name:26}"

    def status(self, case: Case, step: str) -> None:
        if sys.stderr.isatty():
            print(self.prefix(case) + step, end="", file=sys.stderr, flush=True)

    def finish(self, result: Result) -> None:
        base, *others = result.timings
        words = [f"{base} {cell(result.seconds(base), 3)} s"]
        for name in others:
            speedup = result.speedup(name, base)
            words.append(
                f"{name} {f'{speedup:5.2f}x' if speedup else 'failed'}{mark(result, name)}"
            )
        print(self.prefix(result.case) + "  ".join(words), file=sys.stderr)
        self.done += 1
