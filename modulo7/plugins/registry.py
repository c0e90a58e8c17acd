"""Finding the installed plugins. The built-in ones arrive through the same entry points as any other."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar, get_args

from modulo7.errors import PluginError, UsageError, did_you_mean
from modulo7.plugins.contracts import Feature, FeatureType, Measure, Notation, Plugin, Reader

GROUP = "modulo7.plugins"
_TYPES = get_args(FeatureType)
_Named = TypeVar("_Named", Feature, Measure, Notation)


@dataclass(frozen=True)
class Registry:
    """Plugins by kind. Readers are in the order in which they may claim a file."""

    readers: tuple[Reader, ...]
    notations: dict[str, Notation]
    features: dict[str, Feature]
    measures: dict[str, Measure]

    @classmethod
    def of(cls, plugins: Iterable[Plugin]) -> "Registry":
        """Sort and check plugins."""
        plugins = list(plugins)
        features = _by_name(Feature, plugins)
        for feature in features.values():
            if feature.type not in _TYPES or (feature.type == "vector") != (feature.dimensions > 0):
                raise PluginError(
                    f"The feature '{feature.name}' needs one of the types {', '.join(_TYPES)}, "
                    "and dimensions only if it is a vector."
                )
        for reader in plugins:
            if isinstance(reader, Reader) and not _has_good_suffixes(reader):
                raise PluginError(
                    f"The reader '{reader.source}' needs a tuple of lower-case suffixes, such as ('.mid',)."
                )
        readers = sorted((p for p in plugins if isinstance(p, Reader)), key=lambda reader: reader.priority)
        return cls(tuple(readers), _by_name(Notation, plugins), features, _by_name(Measure, plugins))

    def measure(self, name: str | Measure | None) -> Measure:
        """Return a measure by name, or the default one. One that is not installed may be given as it is."""
        return name if isinstance(name, Measure) else _choose("measure", name or "melody", self.measures)

    def notation(self, name: str) -> Notation:
        """Return a notation by name."""
        return _choose("notation", name, self.notations)


def _has_good_suffixes(reader: Reader) -> bool:
    return isinstance(reader.suffixes, tuple) and all(
        s == s.lower() and s[:1] == "." for s in reader.suffixes
    )


def _choose(kind: str, name: str, known: dict[str, _Named]) -> _Named:
    if found := known.get(re.sub(r"[ -]", "_", name.strip().lower())):
        return found
    raise UsageError(
        f"There is no {kind} '{name}'.{did_you_mean(name, known)} Choose from: {', '.join(known)}."
    )


def _by_name(kind: type[_Named], plugins: list[Plugin]) -> dict[str, _Named]:
    named: dict[str, _Named] = {}
    for plugin in plugins:
        if not isinstance(plugin, kind):
            continue
        if not re.fullmatch(r"[a-z][a-z0-9_]*", plugin.name):
            raise PluginError(f"The {kind.__name__.lower()} '{plugin.name}' needs a name in snake_case.")
        if named.setdefault(plugin.name, plugin) is not plugin:
            raise PluginError(
                f"Two plugins declare the {kind.__name__.lower()} '{plugin.name}'. Uninstall one."
            )
    return named


def _load(entry: EntryPoint) -> Iterator[Plugin]:
    origin = f"The plugin '{entry.name}' ({entry.value})"
    try:
        loaded = entry.load()
    except (Exception, SystemExit) as error:
        package = entry.dist.name if entry.dist else entry.module
        raise PluginError(
            f"{origin} failed to load: {type(error).__name__}: {error}. Repair or uninstall {package}."
        ) from error
    for plugin in loaded if isinstance(loaded, list | tuple) else [loaded]:
        if not isinstance(plugin, Plugin):
            raise PluginError(f"{origin} gives {plugin!r}, not a Reader, Notation, Feature or Measure.")
        yield plugin


@cache
def installed() -> Registry:
    """Load every installed plugin, the built-in ones first."""
    entries = sorted(entry_points(group=GROUP), key=lambda e: (not e.module.startswith("modulo7."), e.name))
    if not entries:
        raise PluginError(
            "Modulo7 is not installed, so its plugins cannot be found. Run `pip install .` first."
        )
    return Registry.of(plugin for entry in entries for plugin in _load(entry))
