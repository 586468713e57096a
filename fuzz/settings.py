"""What the command line tells every kind of campaign."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """`scratch` is a temporary folder that lasts as long as the campaign."""

    seed: int
    plugin: Path | None
    out: Path
    scratch: Path
    compile_seconds: float
    shrink_seconds: float
    sanitize: bool
    stop_at_first: bool
    surrounding: str | None
