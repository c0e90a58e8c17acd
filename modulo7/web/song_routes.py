"""The routes about one song."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Response

from modulo7.errors import UsageError
from modulo7.limits import MAX_QUERY_CHARACTERS
from modulo7.music import Song, Voice
from modulo7.plugins.measures.smith_waterman import align
from modulo7.plugins.registry import installed
from modulo7.plugins.tunes import read_tune
from modulo7.schema import SONG
from modulo7.search.documents import as_hit, as_song
from modulo7.web import models
from modulo7.web.engraving import View, length_of, pages_of
from modulo7.web.errors import as_json
from modulo7.web.parameters import Name, Quarters, Text
from modulo7.web.service import Service

Json = dict[str, Any]

_HISTOGRAMS = ("tonal_histogram", "tonal_duration_histogram", "pitch_duration_histogram")
_MOST_NOTES = 50_000
_MOST_CELLS = 10**8
# verovio's drawing needs its own style sheet and font, and nothing else.
_SVG_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; sandbox"


def _notes(song: Song, start: float, end: float) -> Json:
    def sounding(voice: Voice) -> Voice:
        unfinished = (voice.onsets >= start) | (voice.onsets + voice.durations > start)
        return voice.take(np.flatnonzero(unfinished & (voice.onsets <= end)))

    onsets = sounding(song.notes).onsets
    if truncated := len(onsets) > _MOST_NOTES:
        end = float(onsets[_MOST_NOTES - 1])
    voices = [
        {"name": voice.name, "pitches": voice.pitches, "onsets": voice.onsets, "durations": voice.durations}
        for voice in map(sounding, song.voices)
    ]
    return {"voices": voices, "truncated": truncated}


def _marks(text: str) -> tuple[tuple[float, int], ...]:
    try:
        pairs = (mark.split(":") for mark in text.split(",") if mark)
        return tuple((float(onset), int(pitch)) for onset, pitch in pairs)
    except ValueError:
        raise UsageError("Expected marks as onset:pitch, such as 0:60,1.5:62.") from None


def _typed(text: str, notation: str | None) -> Song:
    pattern = read_tune(text, notation).pattern
    pitches = [pitch for _, pitch in pattern.known]
    if pattern.contour or len(pitches) < 2 or not 0 <= min(pitches) <= max(pitches) <= 127:
        raise UsageError("Only a tune of two or more playable pitches can be aligned.")
    return Song((Voice.of("query", pitches),))


def _alignment(query: Song, song: Song) -> Json:
    if query.note_count * song.note_count > _MOST_CELLS:
        raise UsageError("These songs are too long to align here. Use `modulo7 compare`.")
    aligned = align(query, song)
    ours, theirs = aligned.voices

    def is_same(a: int | None, b: int | None) -> bool:
        if a is None or b is None:
            return False
        return bool(ours.pitches[a] == theirs.pitches[b] + aligned.transposition)

    return {
        "score": float(aligned.score),
        "voice": theirs.name,
        "transposition": aligned.transposition,
        "rows": [
            {"query": a, "song": b, "same": is_same(*pair)}
            for (a, b), pair in zip(aligned.names(), aligned.pairs, strict=True)
        ],
        "notes": [(theirs.onsets[b], theirs.pitches[b]) for _, b in aligned.pairs if b is not None],
    }


def add_song_routes(api: APIRouter, service: Service) -> None:
    """Add a song's facts, score and alignment."""

    @api.get("/api/songs/{id}", response_model=models.Song)
    def song(id: str, start: Quarters = None, end: Quarters = None) -> Response:
        """Describe a song. `start` and `end` keep only the notes that sound between them."""
        document = service.document(id)
        song, hit = as_song(document), as_hit(document, None)
        bars = zip(song.bars.numbers.tolist(), song.bars.onsets.tolist(), strict=True) if song.bars else ()
        facts = {
            "id": hit.id,
            "title": hit.title,
            "path": service.path(hit.path),
            "metadata": dict(song.metadata),
            "fields": hit.fields,
            "lyrics": document.get("lyrics"),
            "damage": song.damage,
            "histograms": {name: installed().features[name].compute(song) for name in _HISTOGRAMS},
            "bars": [{"number": number, "onset": onset} for number, onset in bars],
            "tempo": song.tempos[0].bpm if song.tempos else hit.fields.get("tempo"),
            "tempos": [tempo._asdict() for tempo in song.tempos],
            "quarters": length_of(song),
            "pages": len(pages_of(song, View())),
        }
        return as_json(facts | _notes(song, start or 0, np.inf if end is None else end))

    @api.get(
        "/api/songs/{id}/score.svg",
        response_class=Response,
        responses={200: {"content": {"image/svg+xml": {}}}},
    )
    def score(
        id: str,
        start: Quarters = None,
        end: Quarters = None,
        voice: Annotated[tuple[str, ...], Query(max_length=64)] = (),
        mark: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="onset:pitch,…")] = "",
        width: Annotated[int, Query(ge=100, le=4_000, description="In pixels.")] = 800,
        page: Annotated[int, Query(ge=1)] = 1,
    ) -> Response:
        """Engrave one page of the bars from `start` to `end`. The header X-Pages says how many there are."""
        view = View(start, end, tuple(filter(None, voice)), _marks(mark), width, page)
        document = service.document(id)
        svg, pages = service.engraver.page(as_song(document), (id, hash(document[SONG])), view)
        headers = {
            "content-security-policy": _SVG_POLICY,
            "cache-control": "private, max-age=300",
            "x-pages": str(pages),
        }
        return Response(svg, headers=headers, media_type="image/svg+xml")

    @api.get("/api/songs/{id}/alignment", response_model=models.Alignment)
    def alignment(id: str, q: Text = "", notation: Name = None, like: Name = None) -> Response:
        """Align a song with a typed tune, or with the song whose id is `like`."""
        song = as_song(service.document(id))
        if bool(q) == bool(like):
            raise UsageError("Give either a tune as q, or a song's id as like.")
        query = as_song(service.document(like)) if like else _typed(q, notation)
        with service.heavy.taken():
            return as_json(_alignment(query, song))
