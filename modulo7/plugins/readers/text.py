"""Text from bytes."""

from unicodedata import normalize

import chardet

from modulo7.errors import ReadError
from modulo7.limits import MAX_SCORE_LINES


def encoding_of(evidence: bytes) -> str:
    """Return the encoding in which some text was saved."""
    found = chardet.detect(
        evidence,
        # Short Western titles are otherwise taken for DOS and classic Mac code pages.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # The only accent may lie past the default of 200 kB.
        max_bytes=len(evidence) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or "utf-8"


def decode(data: bytes, words: bytes | None = None) -> str:
    """Decode text in whatever encoding it was saved, as shown by `words` if they are given."""
    return data.decode(encoding_of(words or data), errors="replace")


def decode_score(data: bytes) -> str:
    """Decode a score by its lines of words, which the far more numerous notes would outvote."""
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_SCORE_LINES:
        raise ReadError(f"the file has more than the limit of {MAX_SCORE_LINES:,} lines")
    # In UTF-16, bytes cannot be split into lines.
    lines = [] if data.isascii() or b"\0" in data else data.splitlines()
    return normalize("NFC", decode(data, b"\n".join(line for line in lines if not line.isascii())))
