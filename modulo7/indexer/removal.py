"""Choosing the songs that `remove` deletes."""

import os
from collections.abc import Sequence
from pathlib import Path

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.plugins.reading import printable

_MOST_TARGETS = 10_000


def _clause(target: str | os.PathLike[str]) -> Json:
    path = Path(target).expanduser()
    spellings = {printable(path.resolve()), printable(path.parent.resolve() / path.name)}
    folders = [{"prefix": {"path": spelling.rstrip(os.sep) + os.sep}} for spelling in spellings]
    ids = [{"term": {"id": target}}] if isinstance(target, str) and target.isascii() else []
    return {"bool": {"should": [{"terms": {"path": list(spellings)}}, *folders, *ids]}}


def chosen_songs(database: Database, targets: Sequence[str | os.PathLike[str]], where: Json) -> list[str]:
    """Return the ids of the songs that pass a filter and, if any are given, are among some ids and paths."""
    if len(targets) > _MOST_TARGETS or not all(map(os.fspath, targets)):
        raise UsageError(f"Name at most {_MOST_TARGETS:,} ids or paths, and no empty one.")
    database.state()
    database.songs.refresh()
    chosen: dict[str, None] = {}
    for target in targets or (None,):
        query = {"bool": {"filter": [where, *([] if target is None else [_clause(target)])]}}
        ids = [hit["_id"] for hit in database.songs.scan({"query": query, "_source": False})]
        if target is not None and not ids:
            raise UsageError(
                f"No song of '{database.name}' has the id or path {printable(target)}. Nothing was removed."
            )
        chosen |= dict.fromkeys(ids)
    return list(chosen)
