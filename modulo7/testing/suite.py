"""Pairing each plugin with the checks of its kind."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pytest

from modulo7.plugins import Plugin, Reader
from modulo7.plugins.registry import Registry
from modulo7.testing import checks


def contract_tests(plugins: Iterable[Plugin], samples: Iterable[Path] = ()) -> Callable[..., None]:
    """Return a test with one case for each plugin and check. Give it a name that starts with `test_`.

    Args:
        plugins: The plugins to check.
        samples: Good files. Each is given to the first of these readers that claims it.
    """
    plugins = list(plugins)
    readers, cases = Registry.of(plugins).readers, []
    for plugin in plugins:
        name = plugin.source + "".join(plugin.suffixes[:1]) if isinstance(plugin, Reader) else plugin.name
        cases += [
            pytest.param(partial(check, plugin), id=f"{kind.__name__.lower()}-{name}-{check.__name__}")
            for kind, of_kind in checks.BY_KIND.items()
            if isinstance(plugin, kind)
            for check in of_kind
        ]
    for sample in samples:
        reader = next((reader for reader in readers if checks.takes(reader, sample)), None)
        name = reader.source if reader else "none"
        cases.append(pytest.param(partial(checks.reads, reader, sample), id=f"reader-{name}-{sample.name}"))

    @pytest.mark.parametrize("check", cases)
    def test_contract(check: Callable[[], None]) -> None:
        check()

    return test_contract
