"""Words as the index sees them, and the DSL that finds and ranks them."""

import re
import unicodedata
from typing import Any

from modulo7.query_translator.tree import Prefer, Words
from modulo7.schema import STEMMED_LANGUAGES, STEMS, Field

Clause = dict[str, Any]

# The fields that plain words are looked for in, and what a match in each is worth.
WEIGHTS = {"title": 1.0, "composer": 0.8, "artist": 0.8, "file_name": 0.6, "lyrics": 0.5, "details": 0.5}
# Far enough apart that a better kind of match wins in any field.
_EXACT, _PREFIX, _TYPO = 10.0, 4.0, 1.5
# Another form of the word in the lyrics: below the word itself anywhere, above a prefix there.
_STEM = 3.0
# Small enough that BM25 only orders songs whose words match equally well.
_IN_A_ROW, _WHOLE_VALUE = 0.05, 0.5
_ONE_TYPO_FROM, _TWO_TYPOS_FROM, _LONGEST_FORGIVEN = 4, 7, 40

# On a text's shape (see `_shape`): the tokenizer keeps "1,000" whole.
_WORD = re.compile(r"[a0](?:[a0m']|(?<=0)[,;](?=0))*")
# Han and hiragana, of which the tokenizer makes a word of each character, and the scripts that
# it parts from Latin letters.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


def _shape(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "L" or category == "Nl":
        return "a"
    if category[0] == "M" or character == "\N{SOFT HYPHEN}":
        return "m"
    if category == "Nd":
        return "0"
    return "'" if character in "'’`" else character if character in ",;" else " "


def split_words(text: str) -> list[str]:
    """Return the words of a text, without the punctuation around them."""
    text = unicodedata.normalize("NFC", text)
    return [text[word.start() : word.end()] for word in _WORD.finditer("".join(map(_shape, text)))]


def can_forgive(word: str) -> bool:
    """Tell whether a word may match loosely: numbers may not, nor what is several words to the index."""
    return len(word) <= _LONGEST_FORGIVEN and any(map(str.isalpha, word)) and not _UNSPACED.search(word)


def _allows_typos(node: Words) -> bool:
    return node.forgiving and len(node.text) >= _ONE_TYPO_FROM and not any(map(str.isdigit, node.text))


def count_word_clauses(node: Words) -> int:
    """Return how many of OpenSearch's clauses `words_clause` uses."""
    return len(node.fields) * (1 + node.forgiving + _allows_typos(node)) + node.stemmed * len(
        STEMMED_LANGUAGES
    )


def stem_clause(word: str) -> Clause:
    """Match any form of a word in the lyrics, by the rules of each song's own language."""
    return {"multi_match": {"query": word, "type": "phrase", "fields": [f"{STEMS}.*"]}}


def words_clause(node: Words) -> Clause:
    """Score by the best kind of match, then by the field it is in.

    Scores are constants, since BM25 would put a rare misspelling above a common word. Prefixes and
    typos take one clause for each field, however many words they stand for.
    """
    matches = []
    for field in node.fields:
        kinds: list[tuple[float, Clause]] = [(_EXACT, {"match_phrase": {field.words: node.text}})]
        if node.forgiving:
            kinds.append((_PREFIX, {"match_bool_prefix": {field.words: _all_of(node.text)}}))
        if _allows_typos(node):
            typos = {
                "fuzziness": f"AUTO:{_ONE_TYPO_FROM},{_TWO_TYPOS_FROM}",
                "fuzzy_rewrite": "constant_score",
            }
            kinds.append((_TYPO, {"match": {field.words: _all_of(node.text) | typos}}))
        matches += [_worth(score * _weight(field), clause) for score, clause in kinds]
    if node.stemmed:
        matches.append(_worth(_STEM, stem_clause(node.text)))
    return {"dis_max": {"queries": matches}}


def preference_clause(node: Prefer) -> Clause:
    """Match every song, and add to the score of those with the words in a row or as their whole title."""
    fields = [f"{field.words}^{_weight(field)}" for field in node.fields]
    in_a_row = {"multi_match": {"query": node.text, "type": "phrase", "fields": fields, "boost": _IN_A_ROW}}
    whole = [_worth(_WHOLE_VALUE, {"term": {f.folded: node.text}}) for f in node.fields if f.name == "title"]
    return {"bool": {"filter": [{"match_all": {}}], "should": [in_a_row, *whole]}}


def _all_of(text: str) -> Clause:
    return {"query": text, "operator": "and"}


def _weight(field: Field) -> float:
    return WEIGHTS.get(field.name, min(WEIGHTS.values()))


def _worth(score: float, clause: Clause) -> Clause:
    return {"constant_score": {"filter": clause, "boost": round(score, 2)}}
