"""A small schema and songs for the translator's tests."""

from modulo7.music.key import MODES
from modulo7.schema import CORE_FIELDS, Field, Schema

SOURCES = ("midi", "musicxml", "sheet", "mp3", "abc", "kern", "lyrics")
SCHEMA = Schema(
    (
        *CORE_FIELDS,
        Field("source", "keyword", ""),
        Field("composer", "text", ""),
        Field("tags", "keyword", ""),
        Field("time_signature", "keyword", ""),
        Field("scale", "keyword", "", values=tuple(MODES)),
        Field("key", "key", ""),
        Field("polyphonic", "boolean", ""),
        Field("num_voices", "integer", ""),
        Field("max_range", "integer", "", aliases=("maxrangeofsong",)),
        Field("tempo", "number", ""),
        Field("happiness_index", "number", ""),
        Field("sadness_index", "number", ""),
        Field("power_index", "number", ""),
        Field("average_pitch", "number", ""),
        Field("average_pitch_duration", "number", ""),
        Field("interval_between_strongest_pitches", "integer", ""),
        Field("tonal_histogram", "vector", "", dimensions=12),
    ),
    SOURCES,
)

# fmt: off
ROWS = [
    {"id": "grace", "title": "Amazing Grace", "source": "abc", "key": "G major", "scale": "major",
     "tempo": 90.0, "num_voices": 1, "polyphonic": False, "time_signature": "3/4", "tags": ["hymn", "Folk"],
     "lyrics": "Amazing grace, how sweet the sound that saved a wretch like me", "power_index": 0.61},
    {"id": "chorale", "title": "Chorale", "composer": "J.S. Bach", "source": "kern", "key": "G minor",
     "scale": "minor", "num_voices": 4, "polyphonic": True, "file_name": "bwv66_6.krn", "power_index": 0.7},
    {"id": "etude", "title": "Étude", "composer": "Antonín Dvořák", "source": "midi", "key": "Gb minor",
     "scale": "minor", "tempo": 120.5, "num_voices": 2, "polyphonic": True, "time_signature": "12/8"},
    {"id": "reel", "title": "O'Neill's Reel", "source": "abc", "key": "F# minor", "scale": "minor",
     "tempo": 120.0, "num_voices": 3, "time_signature": "2/8", "tags": ["folk"], "details": "With grace"},
    {"id": "odd", "title": "100% what? a*b_c\\d", "source": "midi", "tempo": 0.0, "num_voices": 0},
    {"id": "psalm", "title": "Psalm 23:4", "source": "lyrics", "lyrics": "The Lord's my shepherd"},
    {"id": "psalm2", "title": "psalm 24", "source": "mp3", "key": "Bb major", "scale": "major"},
    {"id": "land", "title": "Graceland", "source": "mp3", "tags": ["rock"], "polyphonic": True},
    {"id": "trace", "title": "Trace", "source": "midi", "time_signature": "6/8"},
    {"id": "moon", "title": "月亮代表我的心", "source": "midi", "lyrics": "さくらさくら メロディー"},
    {"id": "zero", "title": "Re:Zero 1,000", "source": "midi", "lyrics": "पिया की नजरिया"},
]
# fmt: on
