from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from comnivore.errors import InputError
from comnivore.kinds.image.picture import Picture, coverage
from comnivore.kinds.image.views.parsing import parse_view

PIXELS = np.random.default_rng(0).integers(256, size=(80, 160, 3), dtype=np.uint8)
EMPTY = np.zeros((16, 16), dtype=bool)
MASKS = arrays(bool, (16, 16))


@dataclass(frozen=True)
class Named:
    identity: str


def viewed(view, subject=EMPTY, pixels=PIXELS):
    return parse_view(view, Named)(Picture(Image.fromarray(pixels), subjects={"": subject}))


def block(rows, columns):
    mask = np.zeros((16, 16), dtype=bool)
    mask[slice(*rows), slice(*columns)] = True
    return mask


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("original", PIXELS),
        ("crop", PIXELS[20:60, 40:120]),
        ("crop:top", PIXELS[:40]),
        ("Crop: Centre:0.9", PIXELS[4:76, 8:152]),
        ("crop:bottom-right:0.25", PIXELS[60:, 120:]),
        ("crop:0.5,0,1,0.25", PIXELS[:20, 80:]),
        ("crop:top + crop:left", PIXELS[:40, :80]),
    ],
)
def test_crops(view, expected):
    np.testing.assert_array_equal(viewed(view).flattened(), expected)


def test_cover_paints_its_region_and_drops_its_patches():
    picture, expected = viewed("cover:top-left:0.25"), PIXELS.copy()
    expected[:20, :40] = 128
    np.testing.assert_array_equal(picture.image, expected)
    np.testing.assert_array_equal(picture.kept_patches(16), ~block((0, 4), (0, 4)))


def test_grayscale_and_blur():
    assert np.ptp(viewed("grayscale").image, axis=2).max() == 0
    assert np.std(viewed("blur:8").image) < np.std(viewed("blur:2").image) < PIXELS.std()


def test_black_and_white_forgets_the_colour_of_a_shape():
    red, green, blue = (viewed("bw", pixels=PIXELS[..., :1] * ink) for ink in np.eye(3, dtype="u1"))
    assert red.image == green.image == blue.image
    assert np.unique(red.image).tolist() == [0, 255]


def test_the_background_keeps_a_patch_away_from_the_subject():
    subject = block((4, 8), (4, 8))
    np.testing.assert_array_equal(viewed("subject", subject).kept_patches(16), subject)
    background = viewed("background", subject).kept_patches(16)
    np.testing.assert_array_equal(background, ~block((3, 9), (3, 9)))


@pytest.mark.parametrize("view", ["subject+crop:top", "crop:top+subject"])
def test_a_mask_follows_a_crop(view):
    kept = viewed(view, block((4, 12), (0, 8))).kept_patches(16)
    np.testing.assert_array_equal(kept, block((8, 16), (0, 8)))


def test_zoom_is_a_square_round_the_subject_whatever_the_specks():
    subject = block((4, 12), (6, 10))
    subject[0, 0] = True
    np.testing.assert_array_equal(viewed("zoom", subject).image, PIXELS[18:62, 58:102])


def test_what_a_zoom_adds_beyond_the_edge_is_hidden():
    kept = viewed("zoom", block((0, 16), (0, 16))).kept_patches(16)
    np.testing.assert_array_equal(kept, block((4, 12), (1, 15)))


def test_the_zoom_of_a_panorama_stays_small():
    strip = np.zeros((2, 50_000, 3), np.uint8)
    assert max(viewed("zoom", ~EMPTY, strip).image.size) < 2500


@given(MASKS, st.sampled_from(["subject", "background", "subject+zoom", "subject+background"]))
def test_an_encoder_always_has_a_patch_to_see(subject, view):
    assert viewed(view, subject).kept_patches(14).any()


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=16)), st.integers(7, 20))
def test_coverage_keeps_a_masks_area(mask, side):
    assert coverage(mask, side).mean() == pytest.approx(mask.mean(), abs=0.05)


def test_a_later_step_uses_the_earlier_steps_masks_whose_path_may_hold_a_plus():
    assert parse_view("subject:a+b/masks+zoom", Named).masks == [Named("a+b/masks")] * 2


def test_a_function_chains_with_views_and_sees_grey_where_they_hid():
    def mirror(image):
        return np.asarray(image)[:, ::-1]

    assert parse_view(["subject", mirror], Named).name == "subject+mirror"
    result = np.asarray(viewed(["subject", mirror], block((0, 16), (0, 8))).flattened())
    np.testing.assert_array_equal(result[:, 80:], PIXELS[:, 79::-1])
    assert (result[:, :80] == 128).all()


@pytest.mark.parametrize(
    ("view", "named"),
    [
        ("sepia", "'sepia'"),
        ("subject+sepia", "'sepia'"),
        ("", "''"),
        ("blur:lots", "'lots'"),
        ("blur:nan", "'nan'"),
        ("crop:middle", "'middle'"),
        ("crop:top:50", "'50'"),
        ("cover:0.5,0,0.2,1", "'0.5,0,0.2,1'"),
        ("grayscale:2", "'2'"),
        (7, "7"),
        (lambda image: None, "NoneType"),
    ],
)
def test_a_bad_view_is_named(view, named):
    with pytest.raises(InputError, match=named):
        viewed(view)
