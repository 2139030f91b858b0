import numpy as np
import pytest
from PIL import Image

from comnivore.errors import InputError
from comnivore.kinds.image.depth import eight_bit
from comnivore.kinds.image.files import (
    check_images,
    image_digest,
    image_digests,
    open_image,
)

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)
GRAY = np.linspace(0, 255, 54).round().astype(np.uint8).reshape(6, 9)


def reopened(image, path, **options):
    image.save(path, **options)
    return np.asarray(open_image(path))


@pytest.mark.parametrize("name", ["a.PNG", "a.bmp", "a.TIFF", "a.webp", "a.gif"])
def test_every_format_gives_the_same_pixels(tmp_path, name):
    assert (reopened(Image.fromarray(PIXELS), tmp_path / name, lossless=True) == PIXELS).all()


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.webp"])
def test_exif_rotation_is_undone(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(np.rot90(PIXELS))
    assert (reopened(sideways, tmp_path / name, exif=exif, lossless=True) == PIXELS).all()


def test_damaged_exif_is_passed_over(tmp_path):
    assert (reopened(Image.fromarray(PIXELS), tmp_path / "a.png", exif=b"garbage") == PIXELS).all()


def test_a_large_jpeg_is_decoded_small_and_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (800, 400)).save(tmp_path / "a.jpg", exif=exif)
    image = open_image(tmp_path / "a.jpg", at_least=90)
    assert (image.size, image.info["original_size"]) == ((100, 200), (400, 800))


@pytest.mark.parametrize(
    "stored",
    [
        GRAY,
        GRAY.astype(np.uint16),
        (GRAY * (4095 / 255)).round().astype(np.uint16),
        GRAY.astype(np.uint16) * 257,
        (GRAY.astype(np.uint16) * 257).astype(">u2"),
        GRAY.astype(np.int32) * 8 - 1000,
        GRAY.astype(np.float32) / 255,
    ],
)
def test_gray_of_any_depth_is_its_eight_bit_form(tmp_path, stored):
    assert (reopened(Image.fromarray(stored), tmp_path / "a.tiff") == GRAY[:, :, None]).all()


def test_sixteen_bit_png_keeps_its_brightness(tmp_path):
    dim = GRAY // 2
    assert (
        reopened(Image.fromarray(dim * np.uint16(257)), tmp_path / "a.png")[..., 0] == dim
    ).all()


def test_floats_a_little_above_one_are_not_black():
    assert eight_bit(np.array([0, 0.5, 1.001])).tolist() == [0, 127, 255]


def test_cmyk(tmp_path):
    assert (reopened(Image.fromarray(PIXELS).convert("CMYK"), tmp_path / "a.tiff") == PIXELS).all()
    flat = Image.new("RGB", (16, 16), (200, 30, 90)).convert("CMYK")
    assert reopened(flat, tmp_path / "a.jpg")[0, 0] == pytest.approx((200, 30, 90), abs=3)


@pytest.mark.parametrize(
    ("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})]
)
def test_transparency_is_white_whatever_lies_under_it(tmp_path, mode, options):
    assert (reopened(Image.new(mode, (3, 3)), tmp_path / "a.png", **options) == 255).all()


@pytest.mark.parametrize("size", [(1, 1), (20_000, 2), (1, 20_000)])
def test_tiny_and_long_images(tmp_path, size):
    Image.new("1", size).save(tmp_path / "a.jpg")
    assert open_image(tmp_path / "a.jpg", at_least=224).size == size


def test_the_callers_image_is_left_alone():
    image = Image.fromarray(PIXELS)
    open_image(image).putpixel((0, 0), (1, 2, 3))
    assert (np.asarray(image) == PIXELS).all()
    assert image.info == {}


def test_digests_follow_content(tmp_path):
    for name in ("a.png", "b.png"):
        Image.fromarray(PIXELS).save(tmp_path / name)
    assert image_digest(tmp_path / "a.png") == image_digest(tmp_path / "b.png")
    assert image_digest(PIXELS) == image_digest(Image.fromarray(PIXELS))
    assert image_digest(PIXELS) != image_digest(PIXELS.reshape(9, 6, 3))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff", "a.bmp", "a.gif"])
def test_a_file_cut_short_is_found_before_any_encoding(tmp_path, name):
    path = tmp_path / name
    Image.fromarray(PIXELS).resize((200, 200)).save(path)
    assert image_digests([path]) == [image_digest(path)]
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=name):
        image_digests([path])


@pytest.mark.parametrize("check", [check_images, image_digests])
def test_all_unreadable_images_are_listed_in_one_line(tmp_path, check):
    Image.fromarray(PIXELS).resize((200, 200)).save(tmp_path / "good.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:2000])
    (tmp_path / "page.jpg").write_text("<html>")
    (tmp_path / "empty.png").touch()
    bad = ["cut.jpg", "page.jpg", "empty.png", "gone.png"]
    with pytest.raises(InputError, match=r"^4 of the images .*" + ".*".join(bad)) as caught:
        check([tmp_path / name for name in ["good.jpg", *bad]])
    assert "good.jpg" not in str(caught.value)
