"""DICOM, HEIC, stored bytes and hot pixels."""

import sys

import numpy as np
import pillow_heif
import pydicom
import pytest
from PIL import Image

from comnivore.errors import InputError
from comnivore.kinds.image.depth import eight_bit
from comnivore.kinds.image.files import image_digests, open_image

GRAY = np.arange(256, dtype=np.uint8).reshape(16, 16)
TWELVE_BITS = (GRAY * (4095 / 255)).round().astype(np.uint16)


def dicom(path, pixels, interpretation="MONOCHROME2", **tags):
    scan = pydicom.Dataset()
    scan.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    scan.set_pixel_data(pixels, interpretation, 8 * pixels.itemsize)
    scan.update(tags)
    scan.save_as(path, enforce_file_format=True)
    return path


WINDOW = {"RescaleSlope": 2, "RescaleIntercept": -1000, "WindowCenter": -545, "WindowWidth": 510}


@pytest.mark.parametrize(
    ("pixels", "how"),
    [
        (TWELVE_BITS, {}),
        (255 - GRAY, {"interpretation": "MONOCHROME1"}),
        (np.dstack([GRAY] * 3), {"interpretation": "RGB"}),
        (GRAY + np.uint16(100), WINDOW),
    ],
)
def test_a_scan_is_read_as_a_viewer_shows_it(tmp_path, pixels, how):
    path = dicom(tmp_path / "a.DCM", pixels, **how)
    assert (np.asarray(open_image(path, at_least=8)) == GRAY[:, :, None]).all()
    assert len(image_digests([path])) == 1


def test_heic(tmp_path):
    pillow_heif.from_pillow(Image.new("RGB", (64, 32), (200, 30, 90))).save(tmp_path / "a.heic")
    image = open_image(tmp_path / "a.heic", at_least=8)
    assert image.size == (64, 32)
    assert image.getpixel((5, 5)) == pytest.approx((200, 30, 90), abs=4)


@pytest.mark.parametrize(("name", "library"), [("a.dcm", "pydicom"), ("a.heic", "pillow_heif")])
def test_a_damaged_scan_and_a_missing_extra_are_named(tmp_path, monkeypatch, name, library):
    (tmp_path / name).write_text("<html>")
    with pytest.raises(InputError, match=f"{name} .damaged"):
        image_digests([tmp_path / name])
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"^A DICOM or HEIC image needs .*\[scans\]"):
        image_digests([tmp_path / name])


def test_stored_bytes_are_their_file(tmp_path):
    Image.fromarray(GRAY).resize((900, 900)).save(path := tmp_path / "a.jpg")
    stored = path.read_bytes()
    assert open_image(stored, 200).tobytes() == open_image(path, 200).tobytes()
    assert image_digests([stored]) == image_digests([path])
    with pytest.raises(InputError, match=r"1 of the images cannot be read: row 2 \("):
        image_digests([stored, stored[:2000]])


@pytest.mark.parametrize(
    ("pixels", "hot"),
    [(TWELVE_BITS, 65535), (TWELVE_BITS, 4096), (GRAY / 255, 900), (GRAY * 8.0 - 1000, 30000)],
)
def test_a_hot_pixel_changes_no_other(pixels, hot):
    faulty = pixels.copy()
    faulty[8, 8] = hot
    assert np.argwhere(eight_bit(faulty) != GRAY).tolist() == [[8, 8]]
