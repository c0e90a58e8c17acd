"""Reading zip files in memory, so that no member's path ever touches the disk."""

import io
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from modulo7.errors import ReadError
from modulo7.limits import MAX_UNZIPPED_BYTES

# zipfile has no one error for a damaged archive; RuntimeError covers passwords and unknown features.
_ZIP_ERRORS = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, zlib.error)


def is_zip(data: bytes) -> bool:
    """Tell by its first bytes whether a file is a zip archive."""
    return data.startswith(b"PK")


def open_zip(data: bytes | Path) -> ZipFile:
    """Open an archive, in memory or on disk."""
    try:
        return ZipFile(data if isinstance(data, Path) else io.BytesIO(data))
    except _ZIP_ERRORS as error:
        raise ReadError(f"the zip archive is damaged or cut short ({error})") from error


def read_member(archive: ZipFile, member: ZipInfo, limit: int = MAX_UNZIPPED_BYTES) -> bytes:
    """Unzip one member of at most `limit` bytes."""
    if member.file_size > limit:
        raise ReadError(f"{member.filename!r} unzips to more than the limit of {limit:,} bytes")
    # zipfile unpacks bzip2 and LZMA without any bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ReadError(f"{member.filename!r} is not compressed with deflate; zip it again with defaults")
    try:
        with archive.open(member) as stream:
            # Asking for the stated size bounds the work even where that size is a lie.
            return stream.read(member.file_size + 1)
    except _ZIP_ERRORS as error:
        raise ReadError(f"{member.filename!r} cannot be unzipped ({error})") from error
