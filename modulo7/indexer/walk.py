"""Finding the files under the paths that the user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from modulo7.errors import Modulo7Error, UsageError
from modulo7.plugins.reading import printable

# What archivers and NAS devices leave beside real files, often under the real files' names.
_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}


def distinct_paths(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Check that the paths exist, and return them in full, without any that lies inside another."""
    found: dict[Path, None] = {}
    for given in paths:
        path = Path(given).expanduser()
        try:
            path.stat()
        except FileNotFoundError:
            raise UsageError(f"There is no file or folder {printable(path)}.") from None
        except OSError as error:
            raise Modulo7Error(f"Cannot open {printable(path)}: {error.strerror}.") from error
        if not os.fspath(given):
            raise UsageError("A path is empty.")
        # A link to a file keeps its own name, as it does when its folder is walked.
        found[path.resolve() if path.is_dir() else path.parent.resolve() / path.name] = None
    return [path for path in found if not any(parent in found for parent in path.parents)]


def walk(top: Path) -> Iterator[tuple[Path, list[str] | OSError]]:
    """Yield each folder with the names of its files, or with the reason why it cannot be listed.

    Hidden entries are passed over. Links are followed, except to a folder that is walked anyway.
    """
    pending, targets = [top], [top]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(
                    (entry.name, entry.is_symlink(), os.path.isdir(entry))  # noqa: PTH112 (a bad link must not raise)
                    for entry in listing
                    if not entry.name.startswith(".") and entry.name not in _CLUTTER
                )
        except OSError as error:
            yield folder, error
            continue
        yield folder, [name for name, _, is_folder in entries if not is_folder]
        inside = []
        for name, is_link, is_folder in entries:
            if is_folder and is_link:
                target = (folder / name).resolve()
                if any(target.is_relative_to(other) or other.is_relative_to(target) for other in targets):
                    continue
                targets.append(target)
            if is_folder:
                inside.append(folder / name)
        pending += reversed(inside)
