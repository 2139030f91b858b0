"""The introduction of a label's Wikipedia article. Nothing calls it unless the user asks."""

import hashlib
import json
import re
import time
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from comnivore import __version__
from comnivore.errors import InputError
from comnivore.storage.cache_folder import cache_folder
from comnivore.storage.files import write_atomically

_INTRODUCTIONS = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "redirects": "1",
    "prop": "extracts|pageprops",
    "exintro": "1",
    "explaintext": "1",
    "ppprop": "disambiguation",
}
_ATTEMPTS = 4
_TIMEOUT_SECONDS = 20
_LONGEST_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Wikipedia:
    """A knowledge source for any MediaWiki site. It is sent the classes' names and nothing else."""

    api: str = "https://en.wikipedia.org/w/api.php"
    contact: str = "a Python library that looks up the names of classes"
    """Wikimedia asks for an email address or a web page here, and throttles those less."""

    def __call__(self, name: str) -> str:
        """The introduction of the article with this title, or else of the first search result."""
        # "|" would separate titles, and quotes, colons and a leading "-" would steer the search.
        title = " ".join(re.findall(r"\w[\w'-]*", name))
        key = hashlib.sha256(f"{self.api} {title}".encode()).hexdigest()
        path = cache_folder() / "wikipedia" / f"{key}.txt"
        if path.exists():
            return path.read_text(encoding="utf-8")
        introduction = title and (
            self._introduction(titles=title)
            or self._introduction(generator="search", gsrsearch=title, gsrlimit="5")
        )
        with write_atomically(path) as partial:
            partial.write_text(introduction, encoding="utf-8")
        return introduction

    def _introduction(self, **selection: str) -> str:
        """The best-ranked page that is an article. Missing pages have no extract."""
        pages = self._ask(_INTRODUCTIONS | selection).get("query", {}).get("pages", [])
        for page in sorted(pages, key=lambda page: page.get("index", 0)):
            if page.get("extract") and "disambiguation" not in page.get("pageprops", {}):
                return str(page["extract"])
        return ""

    def _ask(self, parameters: dict[str, str]) -> Any:
        agent = f"comnivore/{__version__} ({self.contact})"
        request = Request(f"{self.api}?{urlencode(parameters)}", headers={"User-Agent": agent})
        try:
            answer = _fetch_patiently(request)
        except (OSError, HTTPException, ValueError) as error:
            raise self._failure(str(error)) from None
        if "error" in answer:
            raise self._failure(answer["error"].get("info", "an error"))
        return answer

    def _failure(self, cause: str) -> InputError:
        return InputError(
            f"{self.api} gave no answer ({cause}). Try later, or describe the classes yourself."
        )


def _fetch_patiently(request: Request, attempt: int = 1) -> Any:
    """Wait as long as a busy server asks, within reason, and try again."""
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            return json.load(response)
    except HTTPError as error:
        error.close()
        asked = error.headers.get("Retry-After", "")
        wait = int(asked) if asked.isdecimal() else 5 * attempt
        busy = error.code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
        if not busy or attempt == _ATTEMPTS or wait > _LONGEST_WAIT_SECONDS:
            raise
    time.sleep(wait)
    return _fetch_patiently(request, attempt + 1)
