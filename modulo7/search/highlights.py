"""The lines of a song's lyrics that a query matched."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from modulo7.query_translator.tree import And, Condition, Contains, IsTrue, Not, Or, Words
from modulo7.query_translator.words import stem_clause, words_clause
from modulo7.schema import STEMS, UNORDERED
from modulo7.search.results import Highlight

Json = dict[str, Any]
Span = tuple[int, int]

# Unicode sets these aside for a program's own use, so they are no part of any text.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
# Past a million characters a cluster refuses the whole search, unless told where to stop.
_MOST_CHARACTERS = 999_999


def sought_in_lyrics(node: Condition | None, wanted: bool = True) -> Iterator[Words]:
    """Yield the words and phrases that a condition looks for in the lyrics, without those it excludes."""
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from sought_in_lyrics(part, wanted)
    elif isinstance(node, Not | IsTrue):
        yield from sought_in_lyrics(node.part, wanted != isinstance(node, Not))
    elif wanted and isinstance(node, Contains) and node.field.name == "lyrics":
        yield Words((node.field,), node.text, False)
    elif wanted and isinstance(node, Words) and (fields := [f for f in node.fields if f.name == "lyrics"]):
        yield Words(tuple(fields), node.text, node.forgiving, stemmed=node.stemmed)


def highlight_request(sought: list[Words], is_elasticsearch: bool) -> Json:
    """Return the part of a search that has the cluster mark the matches in the whole lyrics."""
    queries = {
        "lyrics": [words_clause(Words(words.fields, words.text, words.forgiving)) for words in sought],
        f"{STEMS}.*": [stem_clause(words.text) for words in sought if words.stemmed],
    }
    return {
        "pre_tags": [_OPEN],
        "post_tags": [_CLOSE],
        "number_of_fragments": 0,
        "max_analyzed_offset" if is_elasticsearch else "max_analyzer_offset": _MOST_CHARACTERS,
        "fields": {
            path: {"highlight_query": {"bool": {"should": any_of}}}
            for path, any_of in queries.items()
            if any_of
        },
    }


def _unmark(marked: str) -> tuple[str, set[Span]]:
    pieces = _MARKED.split(marked)
    spans, start = set(), 0
    for place, piece in enumerate(pieces):
        if place % 2:
            spans.add((start, start + len(piece)))
        start += len(piece)
    return "".join(pieces), spans


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.casefold())))


def _without_needless_guesses(
    text: str, spans: set[Span], stems: set[Span], sought: list[Words], title: str
) -> set[Span]:
    """Drop a word's prefix and typo matches if the song has the word itself: "live" is noise for "love"."""
    loose = [_folded(words.text) for words in sought if words.forgiving]
    exact = "\n".join(_folded(words.text) for words in sought if not words.forgiving)
    words = {span: _folded(text[slice(*span)]) for span in spans | stems}
    meant = {word: get_close_matches(word, loose, 1, 0) for word in set(words.values())}
    sure = stems | {span for span, word in words.items() if word in loose}
    found = {one for span in sure for one in meant[words[span]]} | set(map(_folded, title.split()))
    return sure | {span for span, word in words.items() if word in exact or found.isdisjoint(meant[word])}


def _lines(text: str, spans: set[Span]) -> Iterator[Highlight]:
    marks = bytearray(len(text))
    for start, end in spans:
        marks[start:end] = b"x" * (end - start)
    seen, start = set(), 0
    for number, line in enumerate(text.split("\n"), 1):
        runs = tuple(run.span() for run in re.finditer(b"x+", marks[start : start + len(line)]))
        if runs and line not in seen:
            seen.add(line)
            yield Highlight(number, line, runs)
        start += len(line) + 1


def highlights_of(hit: Json, sought: list[Words]) -> tuple[Highlight, ...]:
    """Return the matching lines of a search hit in order, and a repeated line once."""
    if "highlight" not in hit or hit["_source"].get(UNORDERED):
        return ()
    text, spans, stems = "", set[Span](), set[Span]()
    for path, (marked, *_) in hit["highlight"].items():
        text, found = _unmark(marked)
        (spans if path == "lyrics" else stems).update(found)
    return tuple(_lines(text, _without_needless_guesses(text, spans, stems, sought, hit["_source"]["title"])))
