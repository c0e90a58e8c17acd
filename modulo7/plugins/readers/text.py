"""Text from bytes."""

import chardet


def decode(data: bytes) -> str:
    """Decode text in whatever encoding it was saved."""
    found = chardet.detect(
        data,
        # Short Western titles are otherwise taken for DOS and classic Mac code pages.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # The only accent may lie past the default of 200 kB.
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    return data.decode(found["encoding"] or "utf-8", errors="replace")
