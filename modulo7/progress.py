"""Progress and notices, always on standard error. `MODULO7_QUIET=1` silences them."""

import os
import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def _quiet() -> bool:
    return os.environ.get("MODULO7_QUIET", "") not in ("", "0")


def say(message: str) -> None:
    """Tell the user what is happening."""
    if not _quiet():
        print(message, file=sys.stderr, flush=True)


def bar(label: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """Open a progress bar, which stays hidden for quick jobs and is sparing when it goes to a log."""
    from tqdm import tqdm

    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    interval = 0.2 if live else 10
    return tqdm(desc=label, total=total, unit=unit, disable=_quiet(), delay=interval, mininterval=interval)
