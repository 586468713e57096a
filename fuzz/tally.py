"""Counts what a campaign did, from its verdicts, remarks and traces."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

TRANSFORMATIONS = (
    *("regenerated", "reordered", "skewed", "tiled", "fused", "distributed", "split"),
    *("vectorized", "jammed", "packed", "expanded", "contracted", "threaded"),
    *("lanes", "wavefront", "inlined", "masked", "widened", "transposed", "kept"),
)
_MODES = ("forced", "unforced")
_REFUSAL = "left as is: "
_REMARK = re.compile(
    r"remark: (?:\S+:\d+:\d+: )?(.*?)(?: \[-Rpass[\w-]*=orthant\])?$", re.MULTILINE
)
_NAME = re.compile(r"(?<!\w)'[^']*'")


def internal_error(diagnostics: str) -> str | None:
    """The first remark in which the plugin admits a fault of its own."""
    return next((text for text in _REMARK.findall(diagnostics) if "internal error" in text), None)


def has_lanes(diagnostics: str) -> bool:
    return any(re.search(r" in \d+ lanes", text) for text in _REMARK.findall(diagnostics))


def optimized_functions(trace: str) -> set[str]:
    """The functions that ran an optimized nest at least once."""
    return set(re.findall(r"orthant: (\S+): optimized", trace))


@dataclass
class Tally:
    """`traced` and `ran` count programs under "forced", "unforced" and each surrounding."""

    verdicts: Counter[str] = field(default_factory=Counter)
    traced: Counter[str] = field(default_factory=Counter)
    ran: Counter[str] = field(default_factory=Counter)
    fired: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    messages: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.verdicts += other.verdicts
        self.traced += other.traced
        self.ran += other.ran
        self.fired += other.fired
        self.refusals += other.refusals

    def fail(self, message: str) -> None:
        self.verdicts["failed"] += 1
        self.messages.append(f"FAIL {message}")

    def skip(self, message: str) -> None:
        self.verdicts["skipped"] += 1
        self.messages.append(f"SKIP {message}")

    def count_run(self, forced: bool, ran: bool) -> None:
        self.count_surroundings(["forced" if forced else "unforced"], ran)

    def count_surroundings(self, keys: Iterable[str], ran: bool) -> None:
        for key in keys:
            self.traced[key] += 1
            self.ran[key] += ran

    def count_remarks(self, diagnostics: str) -> None:
        for remark in _REMARK.findall(diagnostics):
            text = _NAME.sub("'_'", remark)
            if _REFUSAL in text:
                self.refusals[re.sub(r"\d+", "N", text.partition(_REFUSAL)[2])] += 1
            else:
                self.fired.update(set(re.findall(r"\w+", text)).intersection(TRANSFORMATIONS))

    def share(self, key: str) -> float:
        return self.ran[key] / self.traced[key]

    def summary(self) -> Iterator[str]:
        for key in _MODES:
            if self.traced[key]:
                counts = f"{self.ran[key]} of {self.traced[key]}"
                yield f"ran optimized, {key} programs: {counts} ({self.share(key):.1%})"
        if keys := sorted(self.traced.keys() - _MODES):
            yield "ran optimized, " + ", ".join(f"{k} {self.ran[k]}/{self.traced[k]}" for k in keys)
        yield "nests " + ", ".join(f"{word} {self.fired[word]}" for word in TRANSFORMATIONS)
        if self.refusals:
            yield f"most frequent of {self.refusals.total()} refusals:"
            yield from (f"{count:7}  {text}" for text, count in self.refusals.most_common(12))
