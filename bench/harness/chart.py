"""The SVG chart: speed-ups over clang as bars on a logarithmic axis."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from .builds import CLANG, ORTHANT, POLLY
from .measure import Result
from .table import mark, mean_speedup

COLOURS = {POLLY: "#e69f00", ORTHANT: "#0072b2"}
WIDTH, MARGIN, PLOT_LEFT, PLOT_RIGHT = 900, 16, 200, 790
BAR, ROW, LINE, TOP = 10, 26, 16, 76


@dataclass(frozen=True)
class Row:
    label: str
    speedups: Mapping[str, float | None]
    marks: Mapping[str, str]
    bold: bool = False


def rows_of(suite: str, results: Sequence[Result]) -> Iterator[Row]:
    """The suite's geometric mean, then its kernels."""
    names = [name for name in COLOURS if name in results[0].timings]
    means = {name: mean_speedup(results, name, CLANG.name) for name in names}
    yield Row(f"{suite}: geometric mean", means, {}, bold=True)
    for result in results:
        speedups = {name: result.speedup(name, CLANG.name) for name in names}
        yield Row(result.case.name, speedups, {name: mark(result, name) for name in names})


def text(x: float, y: float, words: str, size: int = 12, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" font-size="{size}" text-anchor="{anchor}"'
    return f"<text {place}>{escape(words)}</text>"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(suites: Mapping[str, Sequence[Result]], caption: Sequence[str]) -> str:
    rows = [row for suite, results in suites.items() for row in rows_of(suite, results)]
    octaves = [math.log2(value) for row in rows for value in row.speedups.values() if value]
    low, high = math.floor(min([-1, *octaves])), math.ceil(max([1, *octaves]))
    bottom = TOP + ROW * len(rows)
    height = bottom + LINE * (len(caption) + 2)

    def position(speedup: float) -> float:
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (math.log2(speedup) - low) / (high - low)

    parts = [box(0, 0, WIDTH, height, "white"), text(MARGIN, 28, "Speed-up over clang", 16)]
    for index, name in enumerate(rows[0].speedups):
        x: float = PLOT_LEFT + 90 * index
        parts += [box(x, 18, BAR, BAR, COLOURS[name]), text(x + BAR + 5, 28, name)]
    for octave in range(low, high + 1):
        x = position(2**octave)
        parts.append(box(x - 0.5, TOP - 6, 1, bottom - TOP + 6, "#ddd" if octave else "#333"))
        parts.append(text(x, TOP - 12, f"{2**octave:g}x", anchor="middle"))
    for index, row in enumerate(rows):
        y = TOP + ROW * index
        label = text(PLOT_LEFT - 8, y + BAR + 4, row.label, anchor="end")
        parts.append(f'<g font-weight="bold">{label}</g>' if row.bold else label)
        for name, speedup in row.speedups.items():
            left, right = sorted([position(1), position(speedup or 1)])
            value = f"{speedup:.2f}{row.marks.get(name, '')}" if speedup else "failed"
            parts.append(box(left, y, right - left, BAR, COLOURS[name]))
            parts.append(text(right + 4, y + BAR - 1, value, 10))
            y += BAR
    for index, line in enumerate(caption):
        parts.append(text(MARGIN, bottom + LINE * (index + 1.5), line, 11))
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
