"""Train models that do not lean on shortcuts, and see which shortcuts the data has."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from comnivore.causal.discover import discover
    from comnivore.causal.fuse_graphs import fuse_graphs
    from comnivore.causal.fusion.knowledge import Knowledge
    from comnivore.errors import InputError
    from comnivore.estimators.classifier import ComnivoreClassifier
    from comnivore.estimators.comparison import compare
    from comnivore.estimators.loading import load
    from comnivore.estimators.regressor import ComnivoreRegressor
    from comnivore.estimators.selector import CausalSelector
    from comnivore.voters.vote import Abstention

__all__ = [
    "Abstention",
    "CausalSelector",
    "ComnivoreClassifier",
    "ComnivoreRegressor",
    "InputError",
    "Knowledge",
    "compare",
    "discover",
    "fuse_graphs",
    "load",
]

# Each name is imported on first use, so that the command line starts at once.
_MODULES = {
    "Abstention": "voters.vote",
    "CausalSelector": "estimators.selector",
    "ComnivoreClassifier": "estimators.classifier",
    "ComnivoreRegressor": "estimators.regressor",
    "InputError": "errors",
    "Knowledge": "causal.fusion.knowledge",
    "compare": "estimators.comparison",
    "discover": "causal.discover",
    "fuse_graphs": "causal.fuse_graphs",
    "load": "estimators.loading",
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'comnivore' has no attribute {name!r}")
        return getattr(import_module(f"comnivore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
