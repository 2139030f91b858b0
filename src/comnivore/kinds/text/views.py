"""Views of texts: with suspect phrases taken out, or through the user's function."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

from comnivore.arrays import Floats
from comnivore.errors import InputError
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.storage.supplied import Supplied
from comnivore.words.splitting import (
    SENTENCE_END,
    WORD,
    is_stock,
    phrase_pattern,
    split_sentences,
    tidy,
)

_OPENING = re.compile(r"(?:^|(?<=[.!?\n]))[^\w\0]{0,4}\0[^\w\s]*")
_LEFT_OF_A_TEMPLATE = 2


@dataclass(frozen=True)
class Paraphrases:
    """The sentences whose cosine with `direction` is at least `closeness`.

    A text that has no other sentence stays: it is about the phrase, and does not just carry it.
    """

    encoder: SentenceEncoder
    direction: Floats
    closeness: float

    def remove(self, texts: Sequence[str]) -> list[str]:
        kept = []
        for text, vectors in zip(texts, self.encoder.each_sentence(texts), strict=True):
            far = vectors @ self.direction < self.closeness
            whole = far.all() or not far.any()
            kept.append(text if whole else "\n".join(compress(split_sentences(text), far)))
        return kept


@dataclass(frozen=True)
class Mask:
    """Deletes phrases and their paraphrases. A placeholder would be a shortcut of its own.

    >>> Mask("masked", ("sent from my phone",))(["Great. [Sent from my  phone.] Buy it."])
    ['Great. Buy it.']
    """

    name: str
    phrases: tuple[str, ...] = ()
    paraphrases: tuple[Paraphrases, ...] = ()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        stock = [phrase for phrase in self.phrases if is_stock(phrase)]
        short = [phrase for phrase in self.phrases if not is_stock(phrase)]
        masked = _delete_templates(stock, short, texts) if stock and short else texts
        # A stock phrase goes first, so that a sentence that it was glued to survives. Short ones
        # go last, so that a paraphrase is still whole when it is judged.
        masked = _delete(stock, masked)
        for paraphrases in self.paraphrases:
            masked = paraphrases.remove(masked)
        return _delete(short, masked)


@dataclass(frozen=True)
class OwnTextView:
    """The user's function from a string to a string."""

    function: Supplied

    @property
    def name(self) -> str:
        return self.function.name

    def __call__(self, texts: Sequence[str]) -> list[str]:
        results = [self.function(text) for text in texts]
        if wrong := [type(result).__name__ for result in results if not isinstance(result, str)]:
            raise InputError(f"The view {self.name} must return a string, not {wrong[0]}.")
        return [tidy(result) for result in results]


@dataclass(frozen=True)
class TextChain:
    """One view after another."""

    first: "TextView"
    second: "TextView"

    @property
    def name(self) -> str:
        return f"{self.first.name}+{self.second.name}"

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return self.second(self.first(texts))


TextView: TypeAlias = Mask | OwnTextView | TextChain
ORIGINAL = Mask("original")


def parse_text_view(view: Any) -> TextView:
    """The view that the user means by "original", "mask:PHRASE", or a function."""
    if isinstance(view, TextView):
        return view
    if callable(view):
        return OwnTextView(Supplied.of(view))
    name, _, phrase = str(view).partition(":")
    if name == "mask" and phrase.strip():
        return Mask(view, (phrase,))
    if view != ORIGINAL.name:
        raise InputError(f"There is no view of texts called {view!r}. Use original or mask:PHRASE.")
    return ORIGINAL


def then(first: TextView, second: TextView) -> TextView:
    """One view and then another."""
    return second if first is ORIGINAL else TextChain(first, second)


def _delete_templates(
    stock: Sequence[str], short: Sequence[str], texts: Sequence[str]
) -> Sequence[str]:
    """A sentence that is little but phrases goes whole, since its stub would be a shortcut too."""
    pattern = phrase_pattern(*stock, *short)

    def delete(text: str) -> str:
        for sentence in SENTENCE_END.split(text):
            stub, count = pattern.subn(" ", sentence)
            if count > 1 and sentence != text and len(WORD.findall(stub)) <= _LEFT_OF_A_TEMPLATE:
                text = text.replace(sentence, "", 1)
        return text

    return list(map(delete, texts))


def _delete(phrases: Sequence[str], texts: Sequence[str]) -> list[str]:
    """A phrase that opens a sentence takes its punctuation with it."""
    if not phrases:
        return list(texts)
    pattern = phrase_pattern(*phrases)
    # Looking for each phrase's longest word spares most texts the far slower pattern.
    clues = {max(WORD.findall(tidy(each)), key=len, default="").casefold() for each in phrases}

    def delete(text: str) -> str:
        if not any(map(text.casefold().__contains__, clues)):
            return text
        marked, count = pattern.subn("\0", text)
        return _OPENING.sub("", marked).replace("\0", "").strip() if count else text

    return list(map(delete, texts))
