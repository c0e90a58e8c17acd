"""Every error Modulo7 raises on purpose. Each message is complete without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class Modulo7Error(Exception):
    """Root of all our errors. The command line exits with 1."""


class UsageError(Modulo7Error):
    """The call itself is wrong. The command line exits with 2."""


class QueryError(UsageError):
    """A mistake in a query, underlined where its place is known."""

    def __init__(self, reason: str, query: str = "", span: tuple[int, int] | None = None) -> None:
        super().__init__(reason, query, span)
        self.reason, self.query, self.span = reason, query, span

    def __str__(self) -> str:
        if self.span is None:
            return self.reason
        start, end = self.span
        first, last = max(0, start - 60), min(end, start + 60) + 40
        # One space for each tab or line end keeps the carets under the right characters.
        shown = "".join(c if c.isprintable() else " " for c in self.query[first:last])
        return f"{self.reason}\n  {shown}\n  {' ' * (start - first)}{'^' * max(1, min(end - start, 60))}"


class ReadError(Modulo7Error):
    """A file, or one song in it, cannot be read. The message gives the cause, not the path."""


class ClusterError(Modulo7Error):
    """OpenSearch cannot be started or reached, or it refused a request."""


class MissingExtraError(Modulo7Error):
    """An optional dependency is not installed."""


class PluginError(Modulo7Error):
    """A plugin failed to load or broke its contract."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the nearest known name, or nothing if none is near."""
    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
