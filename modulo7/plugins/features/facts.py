"""What a song's source says about it, and its key."""

from modulo7.music.key import MODES
from modulo7.plugins.contracts import Feature

FEATURES = [
    Feature(
        "source", "keyword", "The kind of file, such as midi or abc.", lambda s: s.source, aliases=("format",)
    ),
    Feature("composer", "text", "The composer.", lambda s: s.composer or None),
    Feature("artist", "text", "The performer.", lambda s: s.metadata.get("artist"), aliases=("performer",)),
    Feature(
        "key",
        "key",
        "The opening key: as stated, or else estimated.",
        lambda s: str(s.key) if s.key else None,
        aliases=("key_signature",),
    ),
    Feature(
        "scale",
        "keyword",
        "The key's mode.",
        lambda s: s.key.mode if s.key else None,
        aliases=("mode",),
        values=(*MODES,),
    ),
    Feature(
        "key_source",
        "keyword",
        "Whether the file states the key, or it was estimated.",
        lambda s: s.key_finding.source,
        values=("stated", "estimated"),
    ),
    Feature(
        "estimated_key",
        "key",
        "The key judged from the notes alone.",
        lambda s: str(s.key_finding.estimated) if s.key_finding.estimated else None,
    ),
    Feature(
        "damaged", "boolean", "Whether the notes were only partly recovered.", lambda s: s.damage is not None
    ),
    Feature(
        "transcribed",
        "boolean",
        "Whether the notes were transcribed by machine.",
        lambda s: s.confidence is not None if s.voices else None,
    ),
    Feature("confidence", "number", "How sure a transcription is, from 0 to 1.", lambda s: s.confidence),
    Feature(
        "track_id",
        "keyword",
        "The track's id in the Million Song Dataset.",
        lambda s: s.metadata.get("track_id"),
    ),
]
