"""The built-in readers. Each module is imported only when a file needs it."""

from modulo7.limits import MAX_LYRICS_BYTES, MAX_RARE_FORMAT_BYTES, MAX_RECORDING_BYTES, MAX_TRACKS_FILE_BYTES
from modulo7.plugins.contracts import Reader, deferred
from modulo7.plugins.readers.msd.parts import ANALYSIS, GENRES, TAGS, WORDS

_HERE = "modulo7.plugins.readers"


def _rare(source: str, suffixes: tuple[str, ...], read: str = "", claims: str = "") -> Reader:
    return Reader(
        source,
        suffixes,
        deferred(f"{_HERE}.rare.formats:read_{read or source}"),
        deferred(f"{_HERE}.rare:{claims}") if claims else None,
        max_bytes=MAX_RARE_FORMAT_BYTES,
    )


def _msd(part: str, suffixes: tuple[str, ...], module: str, form: str = "") -> Reader:
    read, claims = (deferred(f"{_HERE}.msd.{module}:{verb}{form}") for verb in ("read", "claims"))
    most = MAX_LYRICS_BYTES if part == TAGS else MAX_TRACKS_FILE_BYTES
    return Reader("lyrics" if part == WORDS else "mp3", suffixes, read, claims, 60, most, part)


def _recording(source: str, suffixes: tuple[str, ...]) -> Reader:
    return Reader(source, suffixes, deferred(f"{_HERE}.audio.songs:read"), max_bytes=MAX_RECORDING_BYTES)


PLUGINS = [
    Reader("midi", (".mid", ".midi", ".kar", ".rmi", ".smf"), deferred(f"{_HERE}.midi:read")),
    Reader("abc", (".abc",), deferred(f"{_HERE}.abc:read")),
    Reader("kern", (".krn", ".kern"), deferred(f"{_HERE}.kern:read")),
    Reader("abc", (".txt",), deferred(f"{_HERE}.abc:read"), deferred(f"{_HERE}.signatures:is_abc"), 40),
    Reader("kern", (".txt",), deferred(f"{_HERE}.kern:read"), deferred(f"{_HERE}.signatures:is_kern"), 40),
    # A misnamed file with one of these suffixes would otherwise be skipped in silence.
    Reader(
        "midi", (".txt", ".xml"), deferred(f"{_HERE}.midi:read"), deferred(f"{_HERE}.signatures:is_midi"), 30
    ),
    Reader("musicxml", (".txt",), deferred(f"{_HERE}.musicxml:read"), deferred(f"{_HERE}.musicxml:claims")),
    Reader("musicxml", (".musicxml", ".mxl"), deferred(f"{_HERE}.musicxml:read")),
    Reader(
        "musicxml", (".xml",), deferred(f"{_HERE}.musicxml:read"), claims=deferred(f"{_HERE}.musicxml:claims")
    ),
    Reader("bandish", (".bandish", ".sargam"), deferred(f"{_HERE}.bandish:read")),
    Reader(
        "bandish",
        (".txt", ".csv", ".tsv"),
        deferred(f"{_HERE}.bandish:read"),
        deferred(f"{_HERE}.bandish:claims"),
        80,
    ),
    Reader("bandish", (".xml",), deferred(f"{_HERE}.sangeet:read"), deferred(f"{_HERE}.sangeet:claims")),
    Reader("lyrics", (".lrc",), deferred(f"{_HERE}.lyrics:read"), max_bytes=MAX_LYRICS_BYTES),
    Reader(
        "lyrics", (".txt",), deferred(f"{_HERE}.lyrics:read"), deferred(f"{_HERE}.lyrics:claims"), priority=90
    ),
    Reader("mei", (".mei",), deferred(f"{_HERE}.mei:read")),
    Reader("mei", (".xml",), deferred(f"{_HERE}.mei:read"), claims=deferred(f"{_HERE}.mei:claims")),
    _recording("mp3", (".mp3",)),
    _recording("audio", (".wav", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".m4a", ".webm")),
    Reader(
        "sheet",
        (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf"),
        deferred(f"{_HERE}.sheet:read"),
        deferred(f"{_HERE}.sheet:claims"),
        check_extra=deferred(f"{_HERE}.sheet:check_extra"),
    ),
    Reader("zip", (".zip",), deferred(f"{_HERE}.zipped:read"), claims=deferred(f"{_HERE}.zipped:claims")),
    _msd(WORDS, (".txt",), "bags", "_text"),
    _msd(WORDS, (".db", ".sqlite"), "bags", "_sqlite"),
    _msd(GENRES, (".cls",), "labels", "_genres"),
    _msd(TAGS, (".json",), "labels", "_tags"),
    _msd(ANALYSIS, (".h5", ".hdf5"), "analysis"),
    _rare("musedata", (".musedata",)),
    _rare("musedata", (".md", ".msd"), claims="is_musedata"),
    _rare("capella", (".capx",)),
    _rare("noteworthy", (".nwc",)),
    _rare("noteworthy", (".nwctxt",), "noteworthy_text"),
    _rare("tinynotation", (".tntxt", ".tinynotation")),
    _rare("volpiano", (".volpiano",)),
    _rare("volpiano", (".vp",), claims="is_volpiano"),
]
