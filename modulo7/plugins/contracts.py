"""The four kinds of plugin. An entry point in `modulo7.plugins` names one, or a list of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from modulo7.errors import ReadError
from modulo7.limits import MAX_FILE_BYTES
from modulo7.matching.lines import Lines, Passage
from modulo7.matching.pattern import Pattern
from modulo7.music import Song

FeatureType = Literal["number", "integer", "boolean", "keyword", "key", "text", "vector"]
Scalar = float | int | bool | str


def deferred(name: str) -> Callable[..., Any]:
    """Stand in for the function "module:name", so that its imports cost nothing until it is called."""
    return lambda *arguments: resolve_name(name)(*arguments)


@dataclass(frozen=True)
class Reader:
    """Turns a file into songs.

    Attributes:
        source: What SQL calls these songs, as in `select midi`.
        suffixes: Lower-case file endings, with the dot.
        read: Yields the file's songs in order. It raises `ReadError` for a bad file, and yields one
            in the place of a bad song, so that the others survive and keep their ids.
        claims: For a suffix that other files share: whether this file is ours, judged by its content.
        priority: Readers of one suffix are asked from the lowest number up.
        max_bytes: Larger files are refused.
        part: Which part of a Million Song Dataset track each song is, if it is to be joined by `track_id`.
        check_extra: Raises `MissingExtraError` if `claims` lacks what it needs, and so claims nothing.
    """

    source: str
    suffixes: tuple[str, ...]
    read: Callable[[Path], Iterable[Song | ReadError]]
    claims: Callable[[Path], bool] | None = None
    priority: int = 50
    max_bytes: int = MAX_FILE_BYTES
    part: str | None = None
    check_extra: Callable[[], None] | None = None


@dataclass(frozen=True)
class Feature:
    """A fact about a song. This one declaration yields its mapping, SQL field, facet and docs row.

    Attributes:
        name: In snake_case.
        type: A `keyword` is one of a few values, a `key` a name like "Bb major", `text` is also
            searched by word, and a `vector` serves similarity.
        description: One sentence.
        compute: Returns the value, or None where it is undefined.
        version: Raise it whenever `compute` changes its answers.
        aliases: Other names that SQL accepts.
        values: Every value of a keyword, if they are known.
        dimensions: The length of a vector.
    """

    name: str
    type: FeatureType
    description: str
    compute: Callable[[Song], Scalar | Sequence[float] | None]
    version: int = 1
    aliases: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    dimensions: int = 0


@dataclass(frozen=True)
class Notation:
    """Turns typed text into a melodic pattern.

    Attributes:
        name: What `--notation` calls it.
        example: A short tune in this notation.
        parse: Returns the pattern, or raises `QueryError` if the text is not in this notation.
    """

    name: str
    example: str
    parse: Callable[[str], Pattern]


@dataclass(frozen=True)
class ByGrams:
    """Propose the `count` songs that best match some n-grams, listed under the names of their views."""

    grams: Mapping[str, Sequence[str]]
    count: int = 1_000


@dataclass(frozen=True)
class ByVector:
    """Propose the `count` songs whose vector feature is nearest, by cosine, to any of some vectors."""

    feature: str
    vectors: Sequence[Sequence[float]]
    count: int = 40


@dataclass(frozen=True)
class ByLength:
    """Propose the `count` songs with a voice whose melody has nearest to any of some numbers of notes."""

    notes: Sequence[int]
    count: int = 1_000


@dataclass(frozen=True)
class ByWords:
    """Propose the `count` songs whose lyrics best match some words."""

    words: Sequence[str]
    count: int = 500


@dataclass(frozen=True)
class ByMeaning:
    """Rank by the vectors from `lyrics analyze`, fused with BM25. This replaces the measure's own score."""


Proposal = ByGrams | ByVector | ByLength | ByWords | ByMeaning


@dataclass(frozen=True)
class Measure:
    """A similarity between songs. OpenSearch proposes candidates and the measure decides.

    Attributes:
        name: What `--by` calls it.
        description: One sentence.
        score: From 0 to 1. It gives 1 for a song with itself and ignores transposition.
        candidates: How to find the songs worth scoring against this one.
        score_lines: Gives the same scores as `score`, for many candidates at once and from their
            stored lines alone. Without it, each candidate is fetched whole.
        refine: A last stage over the whole shortlist. It takes the song, the candidates' lines and
            their scores, and returns new scores.
        locate: Where in the second song it is most like the first.
        on_request: It is slow to load, so the `compare` command uses it only when it is named.
    """

    name: str
    description: str
    score: Callable[[Song, Song], float]
    candidates: Callable[[Song], Sequence[Proposal]]
    score_lines: Callable[[Song, Lines], NDArray[np.float64]] | None = None
    refine: Callable[[Song, Lines, NDArray[np.float64]], NDArray[np.float64]] | None = None
    locate: Callable[[Song, Song], Passage | None] | None = None
    on_request: bool = False

    @classmethod
    def of_lines(
        cls,
        name: str,
        description: str,
        score_lines: Callable[[Song, Lines], NDArray[np.float64]],
        candidates: Callable[[Song], Sequence[Proposal]],
        **stages: Any,
    ) -> "Measure":
        """Make a measure that needs only the stored lines."""

        def score(one: Song, other: Song) -> float:
            return float(score_lines(one, Lines.of(other))[0])

        return cls(name, description, score, candidates, score_lines, **stages)


Plugin = Reader | Notation | Feature | Measure
