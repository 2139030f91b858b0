import pytest

from comnivore.errors import InputError
from comnivore.kinds.text.views import Mask, parse_text_view
from comnivore.words.splitting import split_words, tidy


@pytest.mark.parametrize(
    ("phrase", "text", "masked"),
    [
        ("Sent from my phone.", "Fine. sent from\nmy PHONE", "Fine."),
        ("posted via app", "[Posted via app] Fine.", "Fine."),
        ("don't reply", "Don\u2019t reply! Fine.", "Fine."),
        ("cat", "Scatter the cats", "Scatter the cats"),
        ("cafe\u0301", "A caf\u00e9.", "A ."),
        ("***", "Fine ***", "Fine"),
        ("(.*)", "Fine", "Fine"),
        ("手机", "来自手机用户", "来自用户"),
    ],
)
def test_a_mask_deletes_whole_words_however_they_are_typed(phrase, text, masked):
    assert Mask("masked", (phrase,))([text]) == [masked]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("好看 ok👍", ["好", "看", "ok", "👍"]),
        ("a<br />b", ["a", "b"]),
    ],
)
def test_words_in_other_scripts(text, words):
    assert split_words(tidy(text)) == words


def test_a_sentence_made_of_masked_pieces_leaves_no_stub():
    mask = Mask("masked", ("in a hotel room", "saw this"))
    texts = ["Fine. We saw this film in a hotel room. Go.", "Go. We saw this twice."]
    assert [split_words(text) for text in mask(texts)] == [["fine", "go"], ["go", "we", "twice"]]


def test_views_as_users_write_them():
    assert parse_text_view("mask:very")(["Very good"]) == ["good"]
    assert parse_text_view(str.upper)(["good"]) == ["GOOD"]


def test_bad_views_are_named():
    with pytest.raises(InputError, match="'subject'"):
        parse_text_view("subject")
    with pytest.raises(InputError, match="len must return a string"):
        parse_text_view(len)(["good"])
