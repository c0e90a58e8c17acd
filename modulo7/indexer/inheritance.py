"""What a file's songs keep of their attachments when the file is read again."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple


class Bequest(NamedTuple):
    """A stored song's id, the title that its file gave it, and its attachments."""

    id: str
    title: str
    attached: dict[str, Any]


def inherit(
    earlier: Sequence[Bequest], ids: Sequence[str], titles: Sequence[str | None]
) -> list[dict[str, Any]]:
    """Return each song's attachments. They follow its title, since editing a book moves its tunes."""
    before, now = Counter(old.title for old in earlier), Counter(titles)
    by_title = {old.title: old for old in earlier if before[old.title] == now[old.title] == 1}
    by_id = {old.id: old for old in earlier if old.title not in by_title}
    catalogues = [old.attached.get("catalogue") for old in earlier]
    is_of_the_book = catalogues and catalogues[0] and catalogues.count(catalogues[0]) == len(catalogues)
    default = {"catalogue": catalogues[0]} if is_of_the_book else {}
    found = (
        by_title.get(title or "") or by_id.get(song_id) for song_id, title in zip(ids, titles, strict=True)
    )
    return [old.attached if old else default for old in found]
