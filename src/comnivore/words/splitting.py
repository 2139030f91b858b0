"""What counts as a word, a phrase and a sentence."""

import re
import unicodedata

# Chinese and Japanese have no spaces, so each character is a word. So is an emoji.
_SINGLES = r"\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
# `\w` leaves out the vowel signs of Indic scripts and Thai.
_SIGNS = r"\u0900-\u0963\u0966-\u0e4e"
_LETTER = rf"(?:[^\W_{_SINGLES}]|[{_SIGNS}])"
_EDGE = rf"(?!(?<={_LETTER}){_LETTER})"

WORD = re.compile(rf"(?:[^\W_{_SINGLES}]++|[{_SIGNS}])+|[{_SINGLES}]")
SENTENCE_END = re.compile(
    r"\s(?:(?<=[.!?\u2026\u0964]\s)|(?<=[.!?][\"')\]]\s))\s*|\n|(?<=\u3002)",
)
_SINGLE = re.compile(f"[{_SINGLES}]")
_LINE_BREAK = re.compile(r"\r\n?|<br\s*/?>", re.IGNORECASE)
_STOCK_LENGTH = 4


def tidy(text: str) -> str:
    """The text with one spelling for each accent and for line breaks."""
    return _LINE_BREAK.sub("\n", unicodedata.normalize("NFC", text))


def split_words(text: str) -> list[str]:
    """The words of a tidy text, in lower case.

    >>> split_words("Don't miss it: 10/10")
    ['don', 't', 'miss', 'it', '10', '10']
    """
    return list(map(str.lower, WORD.findall(text)))


def split_sentences(text: str) -> list[str]:
    """The sentences and lines of a tidy text.

    >>> split_sentences('It was "fine." Really?  Yes')
    ['It was "fine."', 'Really?', 'Yes']
    """
    return [" ".join(words) for piece in SENTENCE_END.split(text) if (words := piece.split())]


def is_stock(phrase: str) -> bool:
    """Whether a phrase is too long for many writers to have hit on it by themselves."""
    return len(WORD.findall(phrase)) >= _STOCK_LENGTH


def phrase_pattern(*phrases: str) -> re.Pattern[str]:
    """Matches any of the phrases as whole words, whatever their case, spacing and punctuation."""
    phrases = tuple(sorted(map(tidy, phrases), key=len, reverse=True))
    either = "|".join(map(_spelled_loosely, phrases))
    # Testing for a word's edge is slow, so it waits until a phrase has matched.
    return re.compile(rf"(?=(?i:{either})){_EDGE}(?i:{either}){_EDGE}")


def _spelled_loosely(phrase: str) -> str:
    words = WORD.findall(phrase)
    gap = r"[\W_]*" if _SINGLE.search(phrase) else r"[\W_]+"
    return gap.join(words) or re.escape(phrase.strip())
