from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from comnivore.errors import InputError
from comnivore.features.candidate_sets import encode
from comnivore.kinds.image.picture import GREY, Picture
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.words.automated_view import covered_share, fit_word_view
from comnivore.kinds.image.words.captions import caption_images
from comnivore.kinds.image.words.cover import CoverWords
from comnivore.kinds.image.words.regions import embed_regions
from comnivore.settings import Settings
from tests.helpers import (
    cells,
    rows_of,
    saved_and_loaded,
    sets_of_images,
)

RED, BLUE = np.eye(3)[[0, 2]]
KNOWLEDGE = {"cat": "It has whiskers.", "dog": "It barks."}


class MeanColour:
    """An image-text model whose words are colours."""

    def encode(self, pictures):
        return np.array([np.mean(each.image, axis=(0, 1)) for each in pictures])


def fitted(view, training, encoder=None, **options):
    settings = Settings(encoders=(encoder,), **options)
    return fit_word_view(view, training.rows.parts[0], training, settings)


def cover_blue():
    vectors = 10 * BLUE[None], 10 * RED[None]
    return CoverWords("cover", MeanColour(), ("blue",), *vectors, 2, 0.6, False)


def test_covers_the_patches_where_a_word_beats_the_labels():
    image = Image.new("RGB", (60, 40), "blue")
    image.paste("red", (30, 0, 60, 20))
    result = cover_blue()(Picture(image))
    assert result.keep.tolist() == [[False, True], [False, False]]
    assert [result.image.getpixel(at) for at in [(45, 10), (15, 10)]] == [(255, 0, 0), GREY]


def test_one_patch_always_stays():
    assert covered_share(cover_blue(), [Image.new("RGB", (40, 40), "blue")]) == 0.75


def test_the_threshold_is_on_a_softmax_with_the_labels():
    halfway = (RED + BLUE)[None] / 2**0.5
    assert cover_blue().confidence(halfway) == pytest.approx(0.5)
    two_labels = replace(cover_blue(), label_vectors=10 * np.array([RED, RED]))
    assert two_labels.confidence(halfway) == pytest.approx(1 / 3)


def test_takes_the_commonest_keywords_that_do_not_describe_the_labels(pictures, image_text_model):
    captions = iter(
        ["A cat with whiskers on a sofa"] * 7 + ["Dogs in a park, by a sofa"] * 4 + ["Fog"]
    )
    options = {"captioner": lambda image: next(captions), "descriptions": KNOWLEDGE}
    (view,), (note,) = fitted("cover-words:2", pictures, encoder=image_text_model, **options)
    assert view.words == ("sofa", "park")
    assert "looks for sofa, park. It covers" in note


@pytest.mark.parametrize(
    ("name", "image_text_model"),
    [("cover-words", "CLIP"), ("grayscale+cover-words-fast:4,112,0.3+blur", "Siglip")],
    indirect=["image_text_model"],
)
def test_is_a_view_like_any_other(name, pictures, image_text_model, tmp_path):
    images = cells(pictures)[:2]
    view, _ = fitted(name, pictures, encoder=image_text_model)
    sets = sets_of_images(images, [("pixels", view)])
    loaded = saved_and_loaded(tmp_path / "model", sets)
    assert loaded[0].name.startswith(name)
    np.testing.assert_array_equal(*(encode(rows_of(images), s)[s[0].name] for s in (sets, loaded)))


@pytest.mark.parametrize("image_text_model", ["Siglip"], indirect=True)
@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_region_is_its_tokens_each_through_the_models_own_head(image_text_model, precision):
    import torch

    encoder = Pretrained.find(image_text_model, precision)
    picture = Picture(Image.effect_mandelbrot((48, 48), (-2, -1, 1, 1.5), 50).convert("RGB"))
    tokens = torch.from_numpy(encoder.outputs([picture])[0].tokens)
    head = encoder.checkpoint.load("AutoModel").vision_model.head
    top_right = head(tokens[:, None]).reshape(6, 6, -1)[:3, 3:].sum(dim=(0, 1)).detach().numpy()
    regions = embed_regions(encoder, picture, side=2)
    np.testing.assert_allclose(regions[1], top_right / np.linalg.norm(top_right), atol=1e-4)


@pytest.mark.parametrize("image_text_model", ["CLIP"], indirect=True)
def test_the_fast_form_says_that_it_needs_siglip(pictures, image_text_model):
    with pytest.raises(InputError, match="needs a SigLIP model"):
        fitted("cover-words-fast", pictures, encoder=image_text_model)


def test_other_views_pass_unchanged(pictures):
    assert fitted("cover:top", pictures) == ("cover:top", [])


@pytest.mark.parametrize("parameters", ["ten", "0", "10,5", "10,75,60", "10,75,0.6,1"])
def test_bad_parameters_are_refused(parameters, pictures):
    with pytest.raises(InputError, match=f"cover-words:{parameters}' should read"):
        fitted(f"cover-words:{parameters}", pictures)


def test_a_captioning_model_writes_a_caption_for_each_image(pictures, captioner):
    captions = caption_images(cells(pictures)[:2], captioner)
    assert len(captions) == 2
    assert {*captions[0].split()} & {"lake", "tree", "bird", "boat"}
