"""Sorting the rows of a bandish. Lyrics and bols can look like swaras, so only whole rows are judged."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from modulo7.plugins.notations.sargam.dialects import DIALECTS, QUALIFIERS
from modulo7.plugins.notations.sargam.signs import tidy

_FACTS = {
    "raga": "raga raag rag raaga ragam raganame राग",
    "tala": "tala taal tal taala talam ताल",
    "title": "title name bandish composition song",
    "aroha": "aroha aaroha aroh aaroh arohana arohanam scale आरोह",
    "avaroha": "avaroha avroha avaroh avroh avarohana avarohanam अवरोह",
    "notation": "notation notations sargam swaras notes",
}
_FACT_NAMES = {other: name for name, others in _FACTS.items() for other in others.split()}
_HEADER = re.compile(r"[\s#]*+([^\s\d:=|][^\t\d:=|]{1,30})[:=](.*)")
_BARE_HEADER = re.compile(
    r"\s*+(raa?ga?|taa?la?|title|composer|dialect|राग|ताल)\s[\s–-]*+(.*)", re.IGNORECASE
)
_NEXT_HEADER = re.compile(r"[\s,;|(](?=(?:raa?ga?|taa?la?|laya) ?:)", re.IGNORECASE)
_SECTION = re.compile(
    r"[ \[(#]*+(?:a?sthaa?y?(?:i|ee)|antaraa?|sanchari|abhog|mukhda|taan|aa?laa?p|(?:anu)?pallavi|charanam"
    r"|स्थायी|स्थाई|अंतरा|अन्तरा)(?: ?\d+)?(?![^\s:\])])[ :\])]*",
    re.IGNORECASE,
)
_BOL = r"(?:dh[aie]+[mn]?|t[iu]+[mn]?|ta+|na+|kat+a?|ge|tirakita|trkt|धा|धिं|तिं|ता|ना)+"
_TALA_CELL = re.compile(rf"\d{{1,2}} ?(?:[^\W\d]\S* ?)?[x×+o\d]?|[x×+o]|{_BOL}", re.IGNORECASE)
# The share of a tala row that must be numbers, claps and known bols.
_LEAST_STROKES = 2 / 3
_LEAST_SWARAS = 0.85
_SILENT = re.compile(rf"</?sup>|\b(?:{QUALIFIERS})\b|\([kt]\)", re.IGNORECASE)
_WORD = re.compile(r"[^\s|;,()~ऽ-]+")
_SCRIPTS = {
    "letters": re.compile(r"(?:[SRGMPDNsrgmpdn][123₁₂₃]?[lu]?|['.*^+@#])++"),
    "syllables": re.compile(f"(?>{DIALECTS['syllables'].note.pattern})++", re.IGNORECASE),
    "devanagari": re.compile(f"(?>{DIALECTS['devanagari'].note.pattern}|S)++"),
}


class Row(NamedTuple):
    """A line of the text, counted from 1."""

    line: int
    text: str


@dataclass
class Sheet:
    """A bandish's rows by kind. `beats` is the width of its tala row."""

    facts: dict[str, str] = field(default_factory=dict)
    notes: list[Row] = field(default_factory=list)
    lyrics: list[str] = field(default_factory=list)
    beats: int = 0

    @property
    def is_grid(self) -> bool:
        """Whether tabs part the beats."""
        return any("\t" in row.text.strip() for row in self.notes)

    @property
    def is_music(self) -> bool:
        """Tell sargam from lyrics with a line of syllables, and from chords such as G and Dm."""
        notes = [word for row in self.notes for word in _words(row.text)]
        letters = set(re.findall("[srgmpdnसरगमपधन]", "".join(notes).lower()))
        if notes and (self.beats or "raga" in self.facts):
            return True
        is_varied = len(letters) > 3 and bool(letters & set("srnसरन"))
        # Many Hindi words are made of swaras, but seldom nearly all of a song's.
        swaras = max(sum(map(bool, map(script.fullmatch, notes))) for script in _SCRIPTS.values())
        is_sargam = is_varied and swaras >= _LEAST_SWARAS * len(notes)
        return is_sargam and 2 * len(notes) >= sum(len(_words(row)) for row in self.lyrics)


def fact_name(label: str) -> str:
    """Return the name under which a header's or a column's value is kept."""
    plain = label.strip(" \t\u00a0:*#").lower()
    return _FACT_NAMES.get(re.sub(r"[\s_-]", "", plain), plain)


def cells_of(row: str) -> list[str]:
    """Return a grid row's beats, empty ones included."""
    return [cell for cell in map(str.strip, row.rstrip().split("\t")) if not cell or cell.strip("|")]


def _words(row: str) -> list[str]:
    return _WORD.findall(_SILENT.sub("", tidy(row)))


def _scripts(row: str) -> set[str]:
    """Name the scripts in which most of a row is swaras, so that a slip does not turn it into lyrics."""
    words = _words(row)
    return {
        name
        for name, swaras in _SCRIPTS.items()
        if 2 * sum(map(bool, map(swaras.fullmatch, words))) > len(words)
    }


def _is_tala_row(row: str, *, has_notes_above: bool) -> bool:
    cells = [cell for cell in (cells_of(row) if "\t" in row else row.replace("|", " ").split()) if cell]
    # Below notes, "ta na na" is sung.
    is_sung = has_notes_above and not re.search(r"[\d×+]|\bx\b", row, re.IGNORECASE)
    strokes = sum(bool(_TALA_CELL.fullmatch(cell)) for cell in cells)
    return strokes > 1 and not is_sung and strokes >= _LEAST_STROKES * len(cells)


def _take_facts(line: str, facts: dict[str, str], *, is_on_top: bool) -> bool:
    parts = filter(str.strip, _NEXT_HEADER.split(line))
    found = [
        _HEADER.fullmatch(part) or (_BARE_HEADER.fullmatch(part) if is_on_top else None) for part in parts
    ]
    if not found or not all(found):
        return False
    for header in filter(None, found):
        facts.setdefault(fact_name(header[1]), " ".join(header[2].split()).strip(" ,;|"))
    return True


def sort_rows(text: str) -> Sheet:
    """Sort a text's lines into facts, the tala, notes and lyrics."""
    sheet = Sheet()
    rows: list[tuple[Row, set[str]]] = []
    is_on_top = True
    for number, whole in enumerate(text.replace("\N{NO-BREAK SPACE}", " ").split("\n"), 1):
        label = _SECTION.match(whole) or re.match(r"(?i)\s*(?:notation|sargam|notes|swaras) ?:", whole)
        line = whole[label.end() :] if label else whole
        if not line.strip() or _take_facts(line, sheet.facts, is_on_top=is_on_top):
            continue
        if _is_tala_row(line, has_notes_above=not is_on_top):
            sheet.beats = max(sheet.beats, len(cells_of(line)) if "\t" in line else 0)
        elif not line.lstrip().startswith(("# ", "//")):
            rows.append((Row(number, line), _scripts(line)))
            is_on_top = is_on_top and not rows[-1][1]
    votes = Counter(script for _, scripts in rows for script in scripts)
    # Letters are never sung, so syllables under them are lyrics, even if there are as many.
    script = max(_SCRIPTS, key=votes.__getitem__)
    is_paired = _has_lyrics_under_each([script in scripts for _, scripts in rows])
    expects_lyrics = False
    for row, scripts in rows:
        only_holds = bool(sheet.notes) and not _words(row.text) and "\t" in row.text
        is_notes = (script in scripts or only_holds) and not (
            expects_lyrics and (script != "letters" or only_holds)
        )
        if is_notes:
            sheet.notes.append(row)
        elif not sheet.notes and "title" not in sheet.facts:
            sheet.facts["title"] = " ".join(row.text.split())
        elif sung := " ".join(word for word in row.text.split() if any(map(str.isalpha, word.strip("ऽ")))):
            sheet.lyrics.append(sung)
        expects_lyrics = is_notes and is_paired
    return sheet


def _has_lyrics_under_each(like_notes: list[bool]) -> bool:
    """Whether every other row is like notes, and some of those between are not."""
    body = like_notes[like_notes.index(True) :] if any(like_notes) else []
    return len(body) % 2 == 0 and all(body[::2]) and 2 * body[1::2].count(False) >= len(body[1::2]) > 0
