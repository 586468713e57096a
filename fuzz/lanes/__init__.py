"""Whole C programs for the outer loops that run in vector lanes."""

from dataclasses import replace
from pathlib import Path
from random import Random

from ..config import Config
from ..settings import Settings
from ..tally import Tally
from ..whole import check_whole
from .program import FORMS, draw_program

_TARGETS = ("-march=x86-64", "-march=x86-64-v3", "-march=native")
_FLAGS = {
    "-fno-math-errno": 0.1,
    "-fno-strict-aliasing": 0.15,
    "-fno-unroll-loops": 0.3,
    "-mprefer-vector-width=512": 0.15,
    "-fwrapv": 0.1,
    "-g": 0.1,
}


def _draw_config(rng: Random) -> Config:
    forced = rng.random() < 0.85
    flags = [flag for flag, probability in _FLAGS.items() if rng.random() < probability]
    config = Config(
        options=(*["force"] * forced, "trace", "only=kernel"),
        flags=("-ffp-contract=off", rng.choice(_TARGETS), *flags),
        level=rng.choice(("-O2", "-O3")),
        mem2reg=False,
        rotates=not forced,
        lanes_first=rng.random() < 0.9,
    )
    return replace(config, options=(*config.options, *["parallel"] * (rng.random() < 0.15)))


def check_lanes(settings: Settings, numbers: range, folder: Path) -> Tally:
    tally = Tally()
    for number in numbers:
        rng, form = Random(f"lanes {settings.seed} {number}"), FORMS[number % len(FORMS)]
        config, text = _draw_config(rng), draw_program(rng, form)
        name = f"{form}_{settings.seed}_{number}"
        check_whole(settings, name, text, config, folder, tally, lanes_form=form)
    return tally
