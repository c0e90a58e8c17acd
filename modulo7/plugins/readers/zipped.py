"""Zip archives of scores. Each member goes to the reader that would take it as a file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

import chardet

from modulo7.errors import ReadError
from modulo7.limits import MAX_UNZIPPED_BYTES, MAX_ZIP_MEMBERS, MAX_ZIP_NESTING
from modulo7.music import Song
from modulo7.plugins.companions import namesakes, with_lyrics
from modulo7.plugins.readers.zip_member import is_zip, open_zip, read_member
from modulo7.plugins.reading import as_read_error, choose_reader, may_hold_songs, read_with, readers_for

_UTF8_FLAG = 0x800
# Path separators, and the names that Windows keeps for devices.
_UNSAFE = re.compile(r"[^\w .()-]|^(?=(con|prn|aux|nul|com\d|lpt\d) *\.)", re.ASCII | re.IGNORECASE)
_MAX_NAME = 120
_Member = tuple[PurePosixPath, ZipInfo]


class _PastLimitError(ReadError):
    """The whole archive is refused, not just one member."""


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield the songs of all members, in the order of their paths."""
    with open_zip(path) as archive, TemporaryDirectory(prefix="modulo7-") as folder:
        yield from _Unpacker(Path(folder)).songs(archive, PurePosixPath(), 1)


def claims(path: Path) -> bool:
    """Tell whether an archive holds music. One that cannot be looked into is claimed, and so reported."""
    with path.open("rb") as file:
        if not is_zip(file.read(2)):
            return False
    with suppress(ReadError), open_zip(path) as archive, TemporaryDirectory(prefix="modulo7-") as folder:
        return _Unpacker(Path(folder)).has_music(archive, 1)
    return True


def _names(members: list[ZipInfo]) -> Iterator[str]:
    """Decode the names that do not say they are UTF-8 all together, since one alone is too short to tell."""
    raw = {m: m.orig_filename.encode("cp437") for m in members if not m.flag_bits & _UTF8_FLAG}
    sample = b"\n".join(name for name in raw.values() if not name.isascii())
    # Unlike other text, these are usually in a DOS code page.
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.DOS
    encoding = sample and chardet.detect(sample, encoding_era=eras, compat_names=False)["encoding"]
    for member in members:
        name = raw[member].decode(encoding or "cp437", "replace") if member in raw else member.filename
        yield unicodedata.normalize("NFC", name).replace("\\", "/").lstrip("/")


def _is_clutter(name: PurePosixPath) -> bool:
    return "__MACOSX" in name.parts or name.name.startswith("._")


def _is_archive(name: PurePosixPath) -> bool:
    return name.suffix.lower() == ".zip"


class _Unpacker:
    """Unzips one member at a time. Archives within archives share its limits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = self._bytes = 0

    def has_music(self, archive: ZipFile, depth: int) -> bool:
        for name, member in self._members(archive, depth):
            if _is_archive(name):
                with open_zip(read_member(archive, member)) as inner:
                    if self.has_music(inner, depth + 1):
                        return True
            elif readers_for(name.name)[0].claims is None:
                return True
            else:
                with self._as_file(archive, name, member) as file:
                    if choose_reader(file):
                        return True
        return False

    def songs(self, archive: ZipFile, within: PurePosixPath, depth: int) -> Iterator[Song | ReadError]:
        members = [(within / name, member) for name, member in self._members(archive, depth)]
        entries = [(name, self._read(archive, name, member, depth)) for name, member in members]
        lyrics = {name: found[0].lyrics for name, found in entries if found and isinstance(found[0], Song)}
        texts = _companions([name for name, found in entries if any(isinstance(e, Song) for e in found)])
        # Words cannot be given to a book of several tunes.
        joined = {name: texts[name] for name, found in entries if name in texts and len(found) == 1}
        used = {text for names in joined.values() for text in names}
        for name, found in entries:
            for entry in () if name in used else found:
                for text in joined.get(name, ()):
                    if isinstance(entry, Song) and (words := lyrics.get(text)):
                        entry = with_lyrics(entry, words)
                yield entry

    def _members(self, archive: ZipFile, depth: int) -> list[_Member]:
        """List the members that some reader may want, and refuse the archive before unzipping any."""
        if depth > MAX_ZIP_NESTING:
            raise ReadError(f"zip archives are nested past the limit of {MAX_ZIP_NESTING}")
        files = [member for member in archive.infolist() if not member.filename.endswith("/")]
        named = zip(map(PurePosixPath, _names(files)), files, strict=True)
        members = [(name, m) for name, m in named if may_hold_songs(name.name) and not _is_clutter(name)]
        self._count += len(members)
        self._bytes += sum(member.file_size for _, member in members)
        advice = "; unzip it and index the folder"
        if self._count > MAX_ZIP_MEMBERS:
            raise _PastLimitError(f"the archive has more than the limit of {MAX_ZIP_MEMBERS:,} files{advice}")
        if self._bytes > MAX_UNZIPPED_BYTES:
            limit = MAX_UNZIPPED_BYTES // 2**20
            raise _PastLimitError(f"the archive unzips to more than the limit of {limit:,} MiB{advice}")
        return sorted(members, key=lambda member: member[0].parts)

    @contextmanager
    def _as_file(self, archive: ZipFile, name: PurePosixPath, member: ZipInfo) -> Iterator[Path]:
        """Write a member out under a harmless form of its name, by which readers tell a README."""
        file = self._folder / _UNSAFE.sub("_", name.name[-_MAX_NAME:])
        try:
            with as_read_error():
                file.write_bytes(read_member(archive, member))
            yield file
        finally:
            file.unlink(missing_ok=True)

    def _read(
        self, archive: ZipFile, name: PurePosixPath, member: ZipInfo, depth: int
    ) -> list[Song | ReadError]:
        try:
            if _is_archive(name):
                with open_zip(read_member(archive, member)) as inner:
                    return list(self.songs(inner, name, depth + 1))
            with self._as_file(archive, name, member) as file:
                if (reader := choose_reader(file)) and reader.part:
                    raise ReadError("tracks are joined only from plain files, so unzip it first")
                entries = read_with(reader, file) if reader else []
        except _PastLimitError:
            raise
        except ReadError as error:
            return [ReadError(f"{name}: {error}")]
        return [
            ReadError(f"{name}: {entry}")
            if isinstance(entry, ReadError)
            else replace(
                entry,
                title=name.stem if entry.title == file.stem else entry.title,
                metadata={**entry.metadata, "member": str(name)},
            )
            for entry in entries
        ]


def _companions(names: list[PurePosixPath]) -> dict[PurePosixPath, list[PurePosixPath]]:
    """Map each score to the lyrics files of its name in its folder."""
    folders = defaultdict(list)
    for name in names:
        if not _is_archive(name):
            folders[name.parent].append(name.name)
    return {
        folder / score: [folder / text for text in texts]
        for folder, within in folders.items()
        for score, texts in namesakes(within).items()
    }
