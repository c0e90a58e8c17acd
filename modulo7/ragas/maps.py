"""Maps of ragas by any method, and heatmaps of their embeddings."""

from collections.abc import Sequence
from pathlib import Path

from modulo7.errors import UsageError
from modulo7.ragas.methods import method_named
from modulo7.ragas.paper import pictures
from modulo7.ragas.paper.embeddings import learned_similarities
from modulo7.ragas.paper.models import Models, is_network
from modulo7.ragas.paper.scaling import Place, coordinates
from modulo7.ragas.store import RagaStore


def raga_map(
    store: RagaStore, names: Sequence[str], by: str | None, output: Path | None, *, force: bool
) -> list[Place]:
    """Place the named ragas, or all that the method can compare, and draw them if there is an output."""
    if output:
        pictures.check_destination(output, force=force)
    known = {one.raga.name: one for one in store.repertoires()}
    if by and is_network(by):
        learned = Models(store, by).required(*names)
        by, names, similarities = by.lower(), list(learned), learned_similarities(learned)
    else:
        method, names = method_named(by), list(dict.fromkeys(names or known))
        rows = list(map(list(known).index, names))
        by, similarities = method.name, method.similarities(list(known.values()))[rows][:, rows]
    if len(names) < 2:
        raise UsageError(f"A map needs two or more ragas, and there is only {names[0]}.")
    points = coordinates(similarities).tolist()
    places = [Place(name, known[name].raga.thaat, x, y) for name, (x, y) in zip(names, points, strict=True)]
    if output:
        pictures.draw_map(places, f"{len(places):,} ragas by {by}", output)
    return places


def heatmap(store: RagaStore, names: Sequence[str], by: str | None, output: Path, *, force: bool) -> None:
    """Draw the named ragas' note embeddings."""
    if not 0 < len(names) <= pictures.MOST_HEATMAPS:
        raise UsageError(f"Name from 1 to {pictures.MOST_HEATMAPS} ragas for a heatmap, not {len(names)}.")
    pictures.check_destination(output, force=force)
    learned = Models(store, by or "bilstm").required(*names)
    pictures.draw_heatmaps({name: one.embeddings for name, one in learned.items()}, output)
