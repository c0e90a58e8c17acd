"""The verses that a MusicXML part sings."""

from modulo7.plugins.readers.musicxml.part import Part
from modulo7.plugins.readers.verses import Verse
from modulo7.plugins.readers.xml_tree import Element

# Measure index, time within the measure, layer, and the <lyric>.
_Sung = tuple[int, float, int, Element]


def read_verses(part: Part) -> list[Verse]:
    """Return the verses in the order of their numbers."""
    numbered: dict[str, list[_Sung]] = {}
    for index, measure in enumerate(part.measures):
        for onset, layer, lyric in measure.syllables:
            label = lyric.get("number") or lyric.get("name") or "1"
            numbered.setdefault(label, []).append((index, round(onset, 6), layer, lyric))
    labels = sorted(numbered, key=lambda label: (len(label), label))
    return [_verse(singer) for label in labels for singer in _singers(numbered[label])]


def _singers(syllables: list[_Sung]) -> list[list[_Sung]]:
    """Keep layers apart if they sing at once; otherwise the words merely pass from one to another."""
    if len({sung[:2] for sung in syllables}) == len({sung[:3] for sung in syllables}):
        return [sorted(syllables, key=lambda sung: sung[:2])]
    layers: dict[int, list[_Sung]] = {}
    for sung in syllables:
        layers.setdefault(sung[2], []).append(sung)
    return list(layers.values())


def _verse(syllables: list[_Sung]) -> Verse:
    verse = Verse()
    for *_, lyric in syllables:
        text, continues, ends_line = "", False, False
        for child in lyric:
            tag = child.tag
            if tag == "text":
                text += child.text or ""
            elif tag == "syllabic":
                continues = child.text in ("begin", "middle")
            elif tag == "elision":
                text += " "
            elif tag in ("end-line", "end-paragraph"):
                ends_line = True
        verse.add(text.replace("‿", " "), continues=continues)
        if ends_line:
            verse.end_line()
    return verse
