"""Reading a file's pages in turn, and dividing their staves into tunes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

import numpy as np

from modulo7.errors import ReadError
from modulo7.limits import MAX_PAGES
from modulo7.music import Song
from modulo7.plugins.readers.sheet import audiveris
from modulo7.plugins.readers.sheet.levelling import SPACE, Grey
from modulo7.plugins.readers.sheet.notes import build_song
from modulo7.plugins.readers.sheet.pages import open_pages
from modulo7.plugins.readers.sheet.recognition import read_symbols
from modulo7.plugins.readers.sheet.staves import Layout, find_staves
from modulo7.plugins.readers.sheet.systems import closes, has_systems, possible_ends
from modulo7.plugins.readers.sheet.tokens import Kind, Token

_SAMPLED_PAGES = 6
_CLEFS = (Kind.TREBLE, Kind.BASS)
_CLEF_COLUMNS = 10 * SPACE


def has_staves(path: Path) -> bool:
    """Tell whether a sample of a file's pages shows any staff."""
    return any(layout.staves for layout in _sampled(path).values())


def _sampled(path: Path) -> dict[int, Layout]:
    status = path.stat()
    return _sample(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=1)
def _sample(path: Path, _version: tuple[int, ...]) -> dict[int, Layout]:
    """Look at pages until one has staves. The answer is kept, since reading the file comes next."""
    layouts = {}
    with open_pages(path) as pages:
        spread = np.linspace(0, pages.total - 1, _SAMPLED_PAGES + 1).astype(int).tolist()
        for index in sorted({*range(min(pages.total, _SAMPLED_PAGES)), *spread}):
            layouts[index] = _layout(pages.draw(index))
            if layouts[index].staves:
                break
    return layouts


def _layout(page: Grey) -> Layout:
    """Find staves that run across the page, or else down it."""
    layout = find_staves(page)
    return layout if layout.staves else find_staves(np.rot90(page))


def _upright(layout: Layout) -> Layout:
    """Turn a page round if only that puts clefs at the left."""
    if not layout.staves or _has_clefs(layout):
        return layout
    turned = find_staves((255 * (1 - np.rot90(layout.page, 2))).astype(np.uint8))
    return turned if _has_clefs(turned) else layout


def _has_clefs(layout: Layout) -> bool:
    return any(_opens_with(read_symbols(strip[:, :_CLEF_COLUMNS]), *_CLEFS) for strip in layout.strips)


def read_book(path: Path) -> Iterator[Song | ReadError]:
    """Yield the tunes on single staves, and then whatever Audiveris makes of the other pages."""
    sampled, tunes, joined = _sampled(path), _Tunes(), []
    with open_pages(path) as pages:
        if pages.total > MAX_PAGES:
            raise ReadError(f"the file has more than the limit of {MAX_PAGES:,} pages; split it")
        for index in range(pages.total):
            try:
                layout = _upright(sampled.get(index) or _layout(pages.draw(index)))
            except ReadError as error:
                yield from tunes.interrupt(index + 1)
                yield ReadError(f"page {index + 1}: {error}")
                continue
            if has_systems(layout):
                joined.append(index + 1)
                yield from tunes.interrupt(index + 1)
            elif layout.staves:
                yield from tunes.add(layout, index + 1)
    yield from tunes.finish()
    if joined:
        yield from audiveris.read(path, joined)


class _Tunes:
    """Gathers the symbols of one tune at a time, across page turns."""

    def __init__(self) -> None:
        self._staves: list[list[Token]] = []
        self._page = 0
        self._may_end = self._is_closed = False
        self._unread_page: int | None = None
        self._damage: str | None = None

    def add(self, layout: Layout, page: int) -> Iterator[Song | ReadError]:
        """Take a page's staves, and yield the tunes that they show to be over."""
        for strip, may_end in zip(layout.strips, possible_ends(layout), strict=True):
            symbols = read_symbols(strip)
            if not any(token.kind in (Kind.NOTE, Kind.REST) for token in symbols):
                continue
            is_start = _opens_with(symbols, Kind.METRE)
            if is_start and self._may_end:
                yield from self.finish()
            if not self._staves:
                self._page = page
                if self._unread_page and not is_start:
                    self._damage = f"it may begin on page {self._unread_page}, which is not read with it"
            self._staves.append(symbols)
            # A change of metre is announced after the last bar line of the staff before.
            self._may_end, self._unread_page = may_end and symbols[-1].kind != Kind.METRE, None
        self._is_closed = closes(layout, layout.staves[-1])

    def interrupt(self, page: int) -> Iterator[Song | ReadError]:
        """End the tune before a page that cannot be part of it."""
        if not self._is_closed:
            self._damage = f"it may go on to page {page}, which is not read with it"
        self._unread_page = page
        yield from self.finish()

    def finish(self) -> Iterator[Song | ReadError]:
        """Yield the tune so far, if there is one."""
        staves, damage, self._staves, self._damage = self._staves, self._damage, [], None
        if staves:
            try:
                if not any(_opens_with(symbols, *_CLEFS) for symbols in staves):
                    raise ReadError("its staves have no treble or bass clef, and no other clef is read")
                yield replace(build_song(staves), damage=damage, metadata={"page": str(self._page)})
            except ReadError as error:
                yield ReadError(f"page {self._page}: {error}")


def _opens_with(symbols: list[Token], *kinds: Kind) -> bool:
    opening = takewhile(lambda token: token.kind not in (Kind.NOTE, Kind.REST), symbols)
    return any(token.kind in kinds for token in opening)
