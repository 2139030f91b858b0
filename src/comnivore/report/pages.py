"""The pages."""

from html import escape
from typing import Any


def fit_page(summary: Any) -> str:
    return "<!doctype html><meta charset=utf-8><pre>" + escape(repr(summary)) + "</pre>"


def framed(page: str) -> str:
    return f'<iframe sandbox srcdoc="{escape(page)}"></iframe>'
