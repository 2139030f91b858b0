"""The built-in voters by name. Each is imported, and compiled, only when it is used."""

from importlib import import_module

from comnivore.errors import InputError
from comnivore.voters.voter import Voter

_GRAPH_VOTERS = {
    "pc": ("pc", "PC"),
    "fci": ("fci", "FCI"),
    "ges": ("ges", "GES"),
    "gs": ("blankets", "GrowShrink"),
    "iamb": ("blankets", "IAMB"),
    "inter-iamb": ("blankets", "InterIAMB"),
    "exact": ("exact", "ExactSearch"),
    "notears": ("notears", "Notears"),
    "notears-mlp": ("notears_mlp", "NotearsMLP"),
}
_INVARIANCE_VOTERS = {
    "icp": ("invariance.icp", "ICP"),
    "mechanism": ("invariance.mechanism", "MechanismTest"),
}
_PLACES = _GRAPH_VOTERS | _INVARIANCE_VOTERS

GRAPH_VOTERS = tuple(_GRAPH_VOTERS)
INVARIANCE_VOTERS = tuple(_INVARIANCE_VOTERS)


def as_voter(voter: str | Voter) -> Voter:
    """A name gives that voter with its default settings; a voter is returned as it is."""
    if isinstance(voter, str) and voter.lower() in _PLACES:
        module, name = _PLACES[voter.lower()]
        voter = getattr(import_module(f"comnivore.voters.{module}"), name)
    if isinstance(voter, type):
        voter = voter()
    if isinstance(voter, str) or not (
        callable(voter) or hasattr(voter, "search") or hasattr(voter, "compare")
    ):
        found = repr(voter) if isinstance(voter, str | int) else f"A {type(voter).__name__}"
        raise InputError(f"{found} is not a voter. Use a function, or {', '.join(_PLACES)}.")
    return voter
