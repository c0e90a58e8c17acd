"""The built-in readers. Each module is imported only when a file needs it."""

from modulo7.plugins.contracts import Reader, deferred

_HERE = "modulo7.plugins.readers"

PLUGINS = [
    Reader("midi", (".mid", ".midi", ".kar", ".rmi", ".smf"), deferred(f"{_HERE}.midi:read")),
    Reader("abc", (".abc",), deferred(f"{_HERE}.abc:read")),
    Reader("kern", (".krn", ".kern"), deferred(f"{_HERE}.kern:read")),
    Reader("musicxml", (".musicxml", ".mxl"), deferred(f"{_HERE}.musicxml:read")),
    Reader(
        "musicxml", (".xml",), deferred(f"{_HERE}.musicxml:read"), claims=deferred(f"{_HERE}.musicxml:claims")
    ),
]
