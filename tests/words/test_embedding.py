import subprocess
import sys

import numpy as np
import pytest

from comnivore.errors import InputError
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.words.embedding import embed_words


def test_int8_agrees_with_transformers(image_text_model):
    words = ["lake", "coral reef", "small mark in the corner"]
    exact = SentenceEncoder.find(image_text_model, "fp32").embed(
        [f"a photo of {w}." for w in words]
    )
    cosines = embed_words(words, image_text_model) @ exact.T
    assert cosines.diagonal() == pytest.approx(1, abs=2e-3)
    assert list(cosines.argmax(axis=1)) == [0, 1, 2]


def test_case_and_spacing_do_not_matter(image_text_model):
    first, second = embed_words(["coral reef", " Coral  Reef"], image_text_model)
    np.testing.assert_array_equal(first, second)


def test_known_words_load_no_model(image_text_model):
    embed_words(["lake"], image_text_model)
    script = (
        "import sys; from comnivore.words.embedding import embed_words;"
        "embed_words(['lake'], sys.argv[1]); print({'torch', 'onnxruntime'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, image_text_model]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_a_model_of_images_alone_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "dinov2"}')
    with pytest.raises(InputError, match="cannot match words to images"):
        embed_words(["lake"], str(tmp_path))
