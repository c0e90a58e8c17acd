"""Whole pages of a melody from three engravers, and the damage that scanning does."""

import io
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import resvg_py
import verovio
from lxml import etree
from PIL import Image, ImageFilter

from modulo7 import Song
from modulo7.exporting.musicxml import to_musicxml

DPI = 150
_A4 = {"pageWidth": 2100, "pageHeight": 2970, "pageMarginLeft": 150, "pageMarginRight": 150}
_VALUES = {"breve": "\\breve", "whole": 1, "half": 2, "quarter": 4, "eighth": 8, "16th": 16, "32nd": 32}
_MAJOR_KEYS = ("ces", "ges", "des", "aes", "ees", "bes", "f", "c", "g", "d", "a", "e", "b", "fis", "cis")


@cache
def _toolkit() -> verovio.toolkit:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_A4 | {"footer": "none"})
    return toolkit


def by_verovio(score: str, dpi: int = DPI) -> Image.Image:
    """Return the first page of MusicXML, MEI or ABC, on a transparent background."""
    _toolkit().loadData(score)
    png = resvg_py.svg_to_bytes(svg_string=_toolkit().renderToSVG(1), width=round(8.27 * dpi))
    return Image.open(io.BytesIO(bytes(png)))


def on_paper(page: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA")).convert("L")


def by_abcm2ps(abc: str, pdf: Path) -> None:
    postscript = subprocess.run(["abcm2ps", "-q", "-O", "-", "-"], input=abc.encode(), capture_output=True)
    command = ["gs", "-q", "-sDEVICE=pdfwrite", "-sPAPERSIZE=a4", "-o", str(pdf), "-"]
    subprocess.run(command, input=postscript.stdout, check=True)


def by_lilypond(songs: Sequence[Song], pdfs: Sequence[Path]) -> None:
    """Engrave all the songs in one run, since LilyPond starts slowly."""
    with TemporaryDirectory() as folder:
        books = [
            f'\\book {{ \\bookOutputName "{number}" \\header {{ title = "Tune {number}" }}'
            f" \\score {{ {{ {' '.join(_lilypond_words(song))} }} }} }}"
            for number, song in enumerate(songs)
        ]
        Path(folder, "all.ly").write_text("\n".join(['\\version "2.24.0"', *books]))
        subprocess.run(["lilypond", "-s", "-dno-point-and-click", "all.ly"], cwd=folder, check=True)
        for number, pdf in enumerate(pdfs):
            pdf.write_bytes(Path(folder, f"{number}.pdf").read_bytes())


def _lilypond_words(song: Song) -> Iterator[str]:
    score = etree.fromstring(to_musicxml(song))
    whole = 4 * int(score.findtext(".//divisions"))
    for bar in score.iter("measure"):
        if fifths := bar.findtext(".//fifths"):
            yield f"\\key {_MAJOR_KEYS[int(fifths) + 7]} \\major"
        if beats := bar.findtext(".//beats"):
            yield f"\\time {beats}/{bar.findtext('.//beat-type')}"
        # Pickups and the bars around a repeat sign are short.
        length = sum(int(duration.text) for duration in bar.iterfind("note/duration"))
        yield f"\\set Timing.measureLength = #(ly:make-moment {length}/{whole})"
        for ratio, notes in groupby(bar.iter("note"), _tuplet_ratio):
            words = " ".join(_lilypond_note(note, whole) for note in notes)
            yield words if ratio == "1/1" else f"\\tuplet {ratio} 4 {{ {words} }}"
    yield '\\bar "|."'


def _tuplet_ratio(note: etree._Element) -> str:
    return "/".join(note.findtext(f"time-modification/{side}-notes", "1") for side in ("actual", "normal"))


def _lilypond_note(note: etree._Element, whole: int) -> str:
    if note.find("type") is None:
        return f"r1*{note.findtext('duration')}/{whole}"
    name = "r"
    if step := note.findtext("pitch/step"):
        alter, octave = int(note.findtext("pitch/alter", "0")), int(note.findtext("pitch/octave")) - 3
        name = step.lower() + "is" * alter + "es" * -alter + "'" * octave + "," * -octave
    tie = "~" * len(note.findall("tie[@type='start']"))
    return f"{name}{_VALUES[note.findtext('type')]}{'.' * len(note.findall('dot'))}{tie}"


def scanned(page: Image.Image, seed: int = 0) -> bytes:
    """Return a grey page as a JPEG with 2° of skew, blur, uneven light and noise."""
    random = np.random.default_rng(seed)
    turned = page.rotate(random.choice([-2, 2]), Image.Resampling.BICUBIC, fillcolor=255)
    grey = np.asarray(turned.filter(ImageFilter.GaussianBlur(1))) * np.linspace(0.7, 0.95, page.width)
    noisy = (grey + random.normal(0, 10, grey.shape)).clip(0, 255).astype(np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(noisy).save(jpeg, "JPEG", quality=50)
    return jpeg.getvalue()
