"""Scores as SVG. verovio runs only in a worker process, since it can abort or hang."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from modulo7.errors import UsageError
from modulo7.exporting.layout import written_bars
from modulo7.exporting.musicxml import to_musicxml
from modulo7.music import Song
from modulo7.music.time import TICKS_PER_QUARTER as QUARTER
from modulo7.web.contained import Contained
from modulo7.web.errors import NotFoundError

_SECONDS = 30
_CACHE_BYTES = 16 * 2**20
_STAFF_BARS_PER_PAGE, _FEWEST_BARS, _MOST_BARS = 128, 2, 48
_SCALE = 40
_OPTIONS = {
    "adjustPageHeight": True,
    "adjustPageWidth": True,
    "footer": "none",
    "header": "none",
    "inputFrom": "musicxml",
    "pageHeight": 60_000,
    "pageMarginBottom": 20,
    "pageMarginLeft": 20,
    "pageMarginRight": 20,
    "pageMarginTop": 20,
    "scale": _SCALE,
    "svgFormatRaw": True,
}


class View(NamedTuple):
    """What to show of a song. The width is in pixels."""

    start: float | None = None
    end: float | None = None
    voices: tuple[str, ...] = ()
    marks: tuple[tuple[float, int], ...] = ()
    width: int = 800
    page: int = 1


def length_of(song: Song) -> float:
    """Return when the last note ends."""
    return max((float((voice.onsets + voice.durations).max()) for voice in song.voices), default=0.0)


def pages_of(song: Song, view: View) -> list[tuple[float, float]]:
    """Return the onsets of the first and last bar of each page."""
    if not song.voices:
        return []
    bars = written_bars(song, round(length_of(song) * QUARTER))
    start, end = view.start or 0, float("inf") if view.end is None else view.end
    onsets = [bar.start / QUARTER for bar in bars if bar.end / QUARTER > start and bar.start / QUARTER <= end]
    size = min(max(_STAFF_BARS_PER_PAGE // len(view.voices or song.voices), _FEWEST_BARS), _MOST_BARS)
    return [(onsets[at], onsets[at : at + size][-1]) for at in range(0, len(onsets), size)]


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit()


def engrave(job: tuple[Song, View]) -> tuple[bytes, int]:
    """Return one page as SVG, and the number of pages."""
    song, view = job
    if unknown := set(view.voices) - {voice.name for voice in song.voices}:
        raise UsageError(f"The song has no voice {min(unknown)[:100]!r}.")
    if not (pages := pages_of(song, view)):
        raise UsageError("The song has no bars in that range." if song.voices else "The song has no notes.")
    if view.page > len(pages):
        raise NotFoundError(f"There is no page {view.page}; the last is {len(pages)}.")
    untitled = replace(song, title="", composer=None, metadata={})
    score = to_musicxml(
        untitled, onsets=pages[view.page - 1], voices=view.voices or None, coloured=view.marks
    )
    toolkit = _toolkit()
    toolkit.setOptions(_OPTIONS | {"pageWidth": view.width * 100 // _SCALE})
    if not toolkit.loadData(score.decode()) or toolkit.getPageCount() != 1:
        raise UsageError("These bars cannot be engraved on one page. Ask for fewer bars or voices.")
    return toolkit.renderToSVG(1).encode(), len(pages)


class Engraver:
    """Engraves in a worker, and keeps the latest pages."""

    def __init__(self) -> None:
        self.worker = Contained("Engraving the score", _SECONDS)
        self._kept: OrderedDict[Hashable, tuple[bytes, int]] = OrderedDict()
        self._bytes, self._lock = 0, Lock()

    def page(self, song: Song, version: Hashable, view: View) -> tuple[bytes, int]:
        """Return `engrave`'s answer. `version` must change whenever the song does."""
        key = version, view
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        page = self.worker.run(engrave, (song, view))
        with self._lock:
            if self._kept.setdefault(key, page) is page:
                self._bytes += len(page[0])
            while self._bytes > _CACHE_BYTES:
                self._bytes -= len(self._kept.popitem(last=False)[1][0])
        return page
