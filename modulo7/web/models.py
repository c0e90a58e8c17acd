"""The shapes of the API's answers. Times are in quarter notes, and pitches are MIDI numbers."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Mode = Literal["text", "sql", "melody", "meaning"]


class Problem(BaseModel):
    """Why a request failed."""

    error: str
    span: tuple[int, int] | None = Field(description="The mistake's place in the query, in code points.")


class Match(BaseModel):
    """Where a tune was found."""

    voice: str
    bars: tuple[int, int] | None
    onsets: tuple[float, float]
    notes: list[tuple[float, int]] = Field(description="The onset and pitch of each note.")


class Highlight(BaseModel):
    """A line of the lyrics, as plain text, and the matches in it, in code points."""

    line: int
    text: str
    spans: list[tuple[int, int]]


class Hit(BaseModel):
    """A song, a raga, or one group of a `group by`. A raga's title is its name."""

    kind: Literal["song", "raga", "group"]
    id: str
    title: str
    path: str
    score: float | None
    fields: dict[str, Any]
    match: Match | None
    matches: list[Match]
    highlights: list[Highlight]


class Results(BaseModel):
    """One page of hits, best first."""

    total: int
    exhaustive: bool = Field(description="False if `total` is only a lower bound.")
    reading: str | None
    kind: Literal["songs", "ragas", "hits", "groups", "count"]
    hits: list[Hit]


class FacetValue(BaseModel):
    """A value, which `filter=field:value` selects, and how many songs have it."""

    value: str
    count: int


class Found(Results):
    """The answer to the page's one box."""

    mode: Mode | Literal["browse", "similar"] = Field(description="How the input was read.")
    alternatives: list[Mode] = Field(description="The other modes that are plausible.")
    tune: list[int] | None = Field(description="The pitches that were sought, for a typed or hummed tune.")
    facets: dict[str, list[FacetValue]] = Field(description="The commonest values of each field.")
    query: dict[str, Any] | None = Field(description="The request that OpenSearch was sent.")


class Suggestion(BaseModel):
    """`text` is what to show, and `q` the box's whole new content."""

    kind: Literal["title", "composer", "raga", "sql"]
    text: str
    q: str


class Suggestions(BaseModel):
    """Ways to go on."""

    suggestions: list[Suggestion]


class Described(BaseModel):
    """A measure."""

    name: str
    description: str


class FieldInfo(Described):
    """Something that a query can name."""

    type: str


class Notation(BaseModel):
    """A way to type a tune."""

    name: str
    example: str


class Example(BaseModel):
    """A query that finds something in this database."""

    label: str
    q: str
    mode: Mode


class About(BaseModel):
    """The database, and what can be asked of it."""

    database: str
    songs: int
    fields: list[FieldInfo]
    facets: list[str]
    measures: list[Described]
    raga_methods: list[str]
    notations: list[Notation]
    examples: list[Example]
    upload_suffixes: list[str]
    max_upload_bytes: int


class Voice(BaseModel):
    """A part's notes, as columns."""

    name: str
    pitches: list[int]
    onsets: list[float]
    durations: list[float]


class Bar(BaseModel):
    """A bar, as the score numbers it."""

    number: int
    onset: float


class Tempo(BaseModel):
    """Quarter notes a minute, from an onset on."""

    onset: float
    bpm: float


class Song(BaseModel):
    """A stored song."""

    id: str
    title: str
    path: str
    metadata: dict[str, str]
    fields: dict[str, Any]
    lyrics: str | None
    damage: str | None
    histograms: dict[str, list[float] | None] = Field(
        description="tonal_histogram, tonal_duration_histogram and pitch_duration_histogram."
    )
    bars: list[Bar]
    tempo: float | None = Field(description="The opening tempo, as stated or else as estimated.")
    tempos: list[Tempo]
    quarters: float = Field(description="The whole song's length.")
    pages: int = Field(description="How many pages score.svg has for the whole song. They count from 1.")
    voices: list[Voice]
    truncated: bool = Field(description="Whether later notes were left out. Ask for them with `start`.")


class Pair(BaseModel):
    """Two aligned notes. The song's is transposed to the query's key, and a gap is a dash."""

    query: str
    song: str
    same: bool


class Alignment(BaseModel):
    """The most alike stretches of a query and a song."""

    score: float
    voice: str
    transposition: int
    rows: list[Pair]
    notes: list[tuple[float, int]] = Field(description="The song's aligned notes, for `mark`.")


class Place(BaseModel):
    """A raga on the map."""

    name: str
    thaat: str | None
    x: float
    y: float


class RagaMap(BaseModel):
    """Ragas placed so that similar ones lie together."""

    places: list[Place]


class Finding(BaseModel):
    """A note or movement that is foreign to a raga. Lines and notes count from 1."""

    kind: str
    line: int
    note: int
    length: int
    swaras: str
    reason: str
    bar: int | None


class RagaCheck(BaseModel):
    """Music checked against a raga."""

    title: str
    raga: str
    reading: str
    notes: int
    findings: list[Finding]
