"""How well whole pages of real tunes are read. The recogniser was trained on none of the tunes."""

import random
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import platformdirs
import pypdfium2
from PIL import Image

from benchmarks import engraving
from benchmarks.data import DATA
from modulo7 import Library, Song, read
from modulo7.errors import ReadError
from modulo7.exporting.musicxml import to_musicxml
from modulo7.plugins.readers import abc

TUNES = 25
BOOKS = DATA / "abc-nottingham"
PAGES = platformdirs.user_cache_path("modulo7", appauthor=False) / "sheet-pages"
ENGRAVERS = ("verovio", "abcm2ps", "lilypond")


def chosen_tunes() -> list[tuple[str, Song]]:
    """Draw tunes that are one line of notes, each with its ABC."""
    books = (path.read_text() for path in sorted(BOOKS.glob("*.abc")))
    texts = [text for book in books for text in re.split(r"(?m)^(?=X:)", book)[1:]]
    random.Random(0).shuffle(texts)
    tunes = []
    for text in texts:
        (source := PAGES / "tune.abc").write_text(text)
        song = next(iter(abc.read(source)))
        if isinstance(song, Song) and not song.damage and np.diff(song.notes.onsets).all():
            tunes.append((text, song))
        if len(tunes) == 3 * TUNES:
            break
    return tunes


def engrave(engraver: str, tunes: list[tuple[str, Song]]) -> list[Path]:
    pngs = [PAGES / f"{engraver}-{number}.png" for number in range(len(tunes))]
    if all(png.exists() for png in pngs):
        return pngs
    pdfs = [png.with_suffix(".pdf") for png in pngs]
    if engraver == "lilypond":
        engraving.by_lilypond([song for _, song in tunes], pdfs)
    for (text, song), png, pdf in zip(tunes, pngs, pdfs, strict=True):
        if engraver == "verovio":
            engraving.on_paper(engraving.by_verovio(to_musicxml(song).decode())).save(png)
            continue
        if engraver == "abcm2ps":
            engraving.by_abcm2ps(text, pdf)
        # Drawn large and reduced, as a scanner sees a print: PDF viewers thicken thin lines.
        page = pypdfium2.PdfDocument(pdf)[0].render(3 * engraving.DPI / 72, grayscale=True)
        page.to_pil().reduce(3).save(png)
    return pngs


def songs_on(page: Path) -> list[Song]:
    try:
        return read(page)
    except ReadError as error:
        print(error)
        return []


def edits(truth: np.ndarray, found: np.ndarray) -> int:
    """Count the rows to change, add or drop."""
    places = np.arange(len(found) + 1)
    costs = places
    for row in truth:
        direct = np.minimum(costs[1:] + 1, costs[:-1] + (found != row).any(axis=1))
        costs = np.minimum.accumulate(np.r_[costs[0] + 1, direct] - places) + places
    return int(costs[-1])


def rows(songs: list[Song]) -> np.ndarray:
    return np.array(
        [row for song in songs for row in zip(song.notes.pitches, song.notes.durations, strict=True)]
    ).reshape(-1, 2)


def report(label: str, truths: list[Song], pages: list[Path], library: Library) -> None:
    readings = [songs_on(page) for page in pages]
    pairs = [(rows([truth]), rows(songs)) for truth, songs in zip(truths, readings, strict=True)]
    notes = sum(len(truth) for truth, _ in pairs)
    pitches, both = (1 - sum(edits(a[:, :n], b[:, :n]) for a, b in pairs) / notes for n in (1, 2))
    first = sum(
        hit.title == truth.title
        for truth, songs in zip(truths, readings, strict=True)
        for hit in (library.similar(songs[0], limit=1) if songs else ())
    )
    print(
        f"{label}: {notes:,} notes, pitches {pitches:.1%}, with durations {both:.1%}; "
        f"found first {first} of {len(pages)}; one song {sum(len(songs) == 1 for songs in readings)}"
    )


def report_book(tunes: list[tuple[str, Song]]) -> None:
    if not (pdf := PAGES / "book.pdf").exists():
        engraving.by_abcm2ps("".join(f"{text.strip()}\n\n" for text, _ in tunes), pdf)
    found = [rows([song])[:, :1] for song in songs_on(pdf)]
    truths = [rows([song])[:, :1] for _, song in tunes]
    whole = sum(any(edits(truth, song) <= 0.05 * len(truth) for song in found) for truth in truths)
    print(f"A book of {len(tunes)} tunes: {len(found)} songs; {whole} tunes are 95% right as one song")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    PAGES.mkdir(parents=True, exist_ok=True)
    tunes = chosen_tunes()
    with Library(db="benchmark_sheets") as library:
        library.index(BOOKS)
        for place, engraver in enumerate(ENGRAVERS):
            own = tunes[place :: len(ENGRAVERS)]
            truths, pages = [song for _, song in own], engrave(engraver, own)
            scans = [page.with_suffix(".jpg") for page in pages]
            for seed, (page, scan) in enumerate(zip(pages, scans, strict=True)):
                if not scan.exists():
                    scan.write_bytes(engraving.scanned(Image.open(page), seed))
            report(engraver, truths, pages, library)
            report(f"{engraver}, scanned", truths, scans, library)
    report_book(tunes)
    own = tunes[:: len(ENGRAVERS)]
    scores = [to_musicxml(song).decode() for _, song in own]
    engraving.by_verovio(scores[0])
    theirs = np.mean([seconds(partial(engraving.by_verovio, score)) for score in scores])
    ours = np.mean([seconds(partial(songs_on, page)) for page in engrave("verovio", own)])
    print(f"A page: {ours:.3f} s; verovio and resvg {theirs:.3f} s; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
