"""Spreads the batches of a campaign over processes, and adds up what they find."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from .settings import Settings
from .tally import Tally

Check = Callable[[Settings, range, Path], Tally]
_PROGRESS_EVERY = 500


def run_batches(check: Check, settings: Settings, batches: Sequence[range], jobs: int) -> Tally:
    """Prints failures as they come, in the order of `batches` whatever the number of jobs."""
    total = Tally()
    pool = ProcessPoolExecutor(jobs)
    try:
        tallies = pool.map(partial(_in_own_folder, check, settings), batches)
        for batch, tally in zip(batches, tallies, strict=True):
            total.add(tally)
            for message in tally.messages:
                print(message, flush=True)
            if settings.stop_at_first and total.verdicts["failed"]:
                break
            if batch.stop % _PROGRESS_EVERY == 0:
                print(f"{batch.stop} of {batches[-1].stop}", file=sys.stderr, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return total


def _in_own_folder(check: Check, settings: Settings, batch: range) -> Tally:
    # Batches that the pool has already queued cannot be cancelled, so a file tells them to stop.
    stop = settings.scratch / "stop"
    if stop.exists():
        return Tally()
    with TemporaryDirectory(dir=settings.scratch) as folder:
        tally = check(settings, batch, Path(folder))
    if settings.stop_at_first and tally.verdicts["failed"]:
        stop.touch()
    return tally
