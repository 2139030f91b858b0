"""The page of a discovery."""

from comnivore.causal.drawing import lay_out
from comnivore.causal.result import Discovery
from comnivore.pages.rendering import render, templates

_TEMPLATES = templates(__package__, lay_out=lay_out)


def discovery_page(discovery: Discovery) -> str:
    """A fused graph, its verdicts and its voters."""
    return render(_TEMPLATES, "discovery.html", discovery=discovery)
