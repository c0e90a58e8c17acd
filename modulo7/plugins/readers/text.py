"""Text from bytes."""

import chardet


def decode(data: bytes) -> str:
    """Decode text in whatever encoding it was saved."""
    return data.decode(chardet.detect(data, prefer_superset=True)["encoding"] or "utf-8", errors="replace")
