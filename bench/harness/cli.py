"""What the scripts' command lines have in common."""

import argparse
import sys
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from .builds import TARGET
from .process import Failure


def parser(description: str | None, names: str) -> argparse.ArgumentParser:
    """A parser of `--plugin` and of positional patterns, whose help is `names`."""
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, plugin = made.add_argument, TARGET / "release" / "liborthant.so"
    add("names", nargs="*", default=["*"], metavar="NAME", help=names)
    add("--plugin", type=Path, default=plugin, help="default: target/release/liborthant.so")
    return made


def positive(word: str) -> int:
    if (value := int(word)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def require_plugin(plugin: Path) -> None:
    if not plugin.exists():
        raise Failure(f"{plugin} does not exist; run `cargo build --release`")


def matching(names: Sequence[str], patterns: Sequence[str]) -> set[str]:
    """The names that a pattern matches. Every pattern has to match one."""
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise Failure(f"nothing is called '{pattern}'; choose from {', '.join(names)}")
    return {name for name in names for pattern in patterns if fnmatch(name, pattern)}


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
