"""py3langid's model, kept unpacked: every worker would otherwise spend half a second and 70 MB on its own."""

import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

_PARTS = ("weights", "priors", "labels", "moves", "outputs", "rows")


def _keep(model: Any, folder: Path) -> None:
    parts = (model.nb_ptc, model.nb_pc, model.nb_classes, model.tk_nextmove, model.tk_output, model.tk_row)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as unfinished:
        for name, part in zip(_PARTS, parts, strict=True):
            np.save(path := Path(unfinished, f"{name}.npy"), np.asarray(part))
            # Another worker may be reading the folder.
            path.replace(folder / path.name)


@cache
def identifier() -> Any:
    """Return a `LanguageIdentifier` that gives probabilities. It works without a usable cache, too."""
    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    folder = user_cache_path("modulo7", appauthor=False) / f"py3langid-{__version__}"
    with suppress(OSError, ValueError, EOFError):
        weights, priors, labels, moves, outputs, rows = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _PARTS
        )
        return LanguageIdentifier(
            weights, priors, labels.tolist(), moves.data, outputs.data, norm_probs=True, tk_row=rows.data
        )
    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    with suppress(OSError):
        _keep(model, folder)
    return model
