import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from comnivore.report.examples import Examples
from tests.helpers import sets_of_images, unchecked_rows


def decoded(thumbnail):
    return Image.open(io.BytesIO(base64.b64decode(thumbnail.url.partition(",")[2])))


@pytest.mark.parametrize(
    ("text", "phrases", "marked"),
    [
        ("Seen on DVD. The dvds were gone.", ["dvd"], ["DVD"]),
        ("I saw it, on Tuesday.", ["saw", "saw it on"], ["saw it, on"]),
        ("Written in c++ (mostly).", ["c++", "(", " "], ["c++"]),
        ("word " * 500 + "popcorn " + "word " * 500, ["popcorn"], ["popcorn"]),
        ("Nothing to mark.", [], []),
    ],
)
def test_a_passage_is_short_and_marks_whole_phrases(text, phrases, marked):
    pieces = Examples([], []).passage(*unchecked_rows("text", {0: text}).parts, 0, phrases)
    assert [piece for piece, is_phrase in pieces if is_phrase] == marked
    shown = "".join(piece for piece, _ in pieces)
    assert shown.strip("…") in text
    assert len(shown) < 250


def test_a_thumbnail_is_small_and_carries_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "the photographer"
    Image.new("RGB", (2000, 1000), "red").save(tmp_path / "large.jpg", exif=exif)
    small = decoded(
        Examples(unchecked_rows("image", {0: tmp_path / "large.jpg"}).parts, []).thumbnail(0)
    )
    assert small.size == (200, 100)
    assert not small.getexif()


def test_views_show_what_the_encoder_saw():
    image = np.tile(np.array([200, 30, 30], dtype=np.uint8), (16, 16, 1))
    sets = sets_of_images([image], [("pixels", "grayscale")])
    views = Examples(unchecked_rows("image", {0: image}).parts, sets).views(0)
    colours = {name: set(decoded(view).getpixel((0, 0))) for name, view in views.items()}
    assert colours["original"] == {200, 30}
    assert len(colours["grayscale"]) == 1


def test_the_page_is_still_written_when_the_images_have_gone(fit, summary_of, tmp_path):
    training, findings = fit()
    gone = unchecked_rows("image", [tmp_path / "gone\udcff.png"] * len(training))
    page = summary_of(replace(training, rows=gone), findings).to_html().encode()
    assert b"gone?.png can no longer be read" in page
    assert str(tmp_path).encode() not in page
