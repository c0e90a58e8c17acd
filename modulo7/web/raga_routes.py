"""The routes about ragas."""

from dataclasses import replace

from fastapi import APIRouter, Response

from modulo7.errors import UsageError
from modulo7.ragas.documents import description, raga_hit
from modulo7.ragas.repertoire import Repertoire
from modulo7.search.results import Results
from modulo7.web import models
from modulo7.web.errors import NotFoundError, as_json
from modulo7.web.parameters import MAX_LIMIT, Limit, Name, Offset, Text, Where
from modulo7.web.service import Service


def add_raga_routes(api: APIRouter, service: Service) -> None:
    """Add the raga calls."""
    ragas = service.ragas

    def named(name: str) -> Repertoire:
        try:
            return ragas.find(name[:200])
        except UsageError as error:
            raise NotFoundError(str(error)) from None

    def page(results: Results, offset: int) -> Response:
        return as_json(service.page(replace(results, kind="ragas"), offset))

    @api.get("/api/ragas", response_model=models.Results)
    def list_ragas(where: Where = None, limit: Limit = MAX_LIMIT, offset: Offset = 0) -> Response:
        """List the ragas that meet a SQL condition, such as "thaat = kafi", in order of name."""
        return page(ragas.where(where, limit=offset + limit), offset)

    @api.get("/api/ragas/map", response_model=models.RagaMap)
    def raga_map(by: Name = None) -> Response:
        """Place the ragas so that similar ones lie together."""
        with service.heavy.taken():
            places = ragas.map(by=by)
        return as_json({"places": [{"name": p.raga, "thaat": p.thaat, "x": p.x, "y": p.y} for p in places]})

    @api.get("/api/ragas/identify", response_model=models.Results)
    def identify(
        q: Text, dialect: Name = None, sa: Name = None, limit: Limit = 10, offset: Offset = 0
    ) -> Response:
        """Rank the ragas by the chance that some sargam, or the song with this id, is in each."""
        with service.heavy.taken():
            return page(ragas.identify(q, dialect, sa=sa, limit=offset + limit), offset)

    @api.get("/api/ragas/check", response_model=models.RagaCheck)
    def check(q: Text, raga: Name = None, dialect: Name = None, sa: Name = None) -> Response:
        """Find what is foreign to a raga in some sargam, or in the song with this id."""
        with service.heavy.taken():
            return as_json(ragas.check(q, raga and named(raga).raga.name, dialect=dialect, sa=sa))

    @api.get("/api/ragas/{name}", response_model=models.Hit)
    def raga(name: str) -> Response:
        """Describe a raga, given any spelling of its name."""
        return as_json(service.hits([raga_hit(description(named(name)))], "ragas")[0])

    @api.get("/api/ragas/{name}/similar", response_model=models.Results)
    def similar_ragas(name: str, by: Name = None, limit: Limit = 10, offset: Offset = 0) -> Response:
        """Find the ragas most like one. Each hit's fields say what it `shares` and how it `differs`."""
        with service.heavy.taken():
            return page(ragas.similar(named(name).raga.name, by, limit=offset + limit), offset)
