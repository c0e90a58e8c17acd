"""Optional dependencies, which are heavy and so installed only on request."""

from importlib.util import find_spec

from modulo7.errors import MissingExtraError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Raise, saying what to install, unless the modules are there. Nothing is imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"{purpose} needs {', '.join(missing)}. "
            f'Run `pip install "modulo7[{extra}]"` in the environment where Modulo7 is installed.'
        )
