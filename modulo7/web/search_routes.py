"""The routes that search for songs."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from modulo7.errors import UsageError
from modulo7.web import models
from modulo7.web.errors import as_json
from modulo7.web.finding import Finder
from modulo7.web.parameters import Filters, Limit, Name, Offset, RequiredName, Text, Where
from modulo7.web.service import Service

FileName = Annotated[str, Query(max_length=1_000, description="Only its suffix is used.")]
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_UPLOAD = {"requestBody": {"required": True, "content": _BYTES}}


def add_search_routes(api: APIRouter, service: Service) -> None:
    """Add the searches."""
    library = service.library

    @api.get("/api/search", response_model=models.Results)
    def search(
        q: Text, meaning: bool = False, where: Where = None, limit: Limit = 10, offset: Offset = 0
    ) -> Response:
        """Search titles, composers, lyrics and ragas by words, "phrases" and field:value."""
        with service.heavy.taken():
            results = library.search(
                service.text(q), meaning=meaning, where=service.where(where), limit=offset + limit
            )
        return as_json(service.page(results, offset))

    @api.get("/api/sql", response_model=models.Results)
    def sql(q: Text, limit: Limit = 10, offset: Offset = 0) -> Response:
        """Run Modulo7 SQL. `limit` and `offset` page through the statement's rows."""
        return as_json(service.page(service.select(service.database, q, limit, offset)))

    @api.get("/api/melody", response_model=models.Results)
    def melody(
        q: Text,
        notation: Name = None,
        dialect: Name = None,
        exact: bool = False,
        at_start: bool = False,
        in_key: bool = False,
        inverted: bool = False,
        rhythm_only: bool = False,
        every: bool = False,
        where: Where = None,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> Response:
        """Find a typed tune in any key and any voice, despite wrong notes."""
        with service.heavy.taken():
            results = library.melody(
                q,
                notation,
                where=service.where(where),
                limit=offset + limit,
                exact=exact,
                at_start=at_start,
                in_key=in_key,
                inverted=inverted,
                rhythm_only=rhythm_only,
                every=every,
                dialect=dialect,
            )
        return as_json(service.page(results, offset))

    @api.get("/api/similar", response_model=models.Results)
    def similar(
        id: RequiredName, by: Name = None, where: Where = None, limit: Limit = 10, offset: Offset = 0
    ) -> Response:
        """Find the songs most like a stored one."""
        try:
            with service.heavy.taken():
                results = library.similar(id, by, where=service.where(where), limit=offset + limit)
        except UsageError:
            # An unknown id is a 404.
            service.document(id)
            raise
        return as_json(service.page(results, offset))

    @api.get("/api/find", response_model=models.Found)
    def find(
        q: Text = "",
        mode: Literal["auto", "text", "sql", "melody", "meaning"] = "auto",
        notation: Name = None,
        like: Name = None,
        by: Name = None,
        filters: Filters = (),
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> Response:
        """Answer text, SQL or a tune, or find songs `like` an id, with facets. An empty `q` lists all."""
        if like and q.strip():
            raise UsageError("Give q or like, not both.")
        finder = Finder(service, filters, limit, offset)
        return as_json(finder.like(like, by) if like else finder.typed(q, mode, notation))

    @api.post("/api/melody", response_model=models.Found, openapi_extra=_UPLOAD)
    async def melody_of_file(
        request: Request, name: FileName, filters: Filters = (), limit: Limit = 10, offset: Offset = 0
    ) -> Response:
        """Find a hummed recording, or the opening of a score or an image of one."""
        async with service.inbox.received(request, name) as path:
            finder = await run_in_threadpool(Finder, service, filters, limit, offset)
            return as_json(await run_in_threadpool(finder.tune_in_file, path))

    @api.post("/api/similar", response_model=models.Found, openapi_extra=_UPLOAD)
    async def similar_to_file(
        request: Request,
        name: FileName,
        by: Name = None,
        filters: Filters = (),
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> Response:
        """Find the songs most like a file's first."""
        async with service.inbox.received(request, name) as path:
            finder = await run_in_threadpool(Finder, service, filters, limit, offset)
            return as_json(await run_in_threadpool(finder.like_file, path, by))
