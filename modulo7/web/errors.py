"""The errors that only a server has, and how every error is answered."""

import logging
from typing import Any

import orjson
from starlette.responses import Response

from modulo7.cluster.connection import RefusedError
from modulo7.cluster.database import NoSuchDatabaseError
from modulo7.errors import ClusterError, Modulo7Error, PluginError, QueryError, UsageError

_LOG = logging.getLogger("modulo7")


class NotFoundError(UsageError):
    """There is no such song, raga or page."""


class TooLargeError(UsageError):
    """An upload is past its limit."""


class UnavailableError(Modulo7Error):
    """The server is too busy, or a worker was lost."""


_STATUSES = (
    (NotFoundError, 404),
    (TooLargeError, 413),
    (NoSuchDatabaseError | ClusterError | PluginError | UnavailableError, 503),
)


def as_json(content: Any, status: int = 200) -> Response:
    """Answer with plain data and dataclasses, which nothing validates again."""
    return Response(
        orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, None, "application/json"
    )


def problem(status: int, message: str, span: tuple[int, int] | None = None) -> Response:
    """Answer with an error."""
    return as_json({"error": message.encode(errors="replace").decode(), "span": span}, status)


def explained(error: Exception, *, public: bool) -> Response:
    """Answer with an error's message, unless that is for the server's owner alone."""
    if isinstance(error, QueryError):
        return problem(400, error.reason, error.span)
    if isinstance(error, RefusedError) and error.status == 400:
        return problem(400, str(error))
    if public and isinstance(error, ClusterError | NoSuchDatabaseError):
        _LOG.error("%s", error)
        return problem(503, "The database is not available. Try again later.")
    if isinstance(error, Modulo7Error):
        return problem(
            next((status for kind, status in _STATUSES if isinstance(error, kind)), 400), str(error)
        )
    _LOG.error("A request failed unexpectedly.", exc_info=error)
    return problem(503, "The request failed unexpectedly. The server's log has the cause.")
