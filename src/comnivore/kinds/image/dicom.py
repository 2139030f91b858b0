"""A DICOM file's first frame, as a viewer would show it."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from comnivore import limits
from comnivore.extras import require
from comnivore.kinds.image.depth import between, eight_bit


def open_dicom(path: Path) -> Image.Image:
    pydicom = require("pydicom", "scans")
    scan = pydicom.dcmread(path, force=True)
    if "PixelData" not in scan:
        raise ValueError("damaged, or a DICOM file with no picture")
    if scan.Rows * scan.Columns > limits.PIXELS:
        raise Image.DecompressionBombError
    stored = pydicom.pixels.pixel_array(scan, index=0)
    if scan.PhotometricInterpretation == "PALETTE COLOR":
        stored = pydicom.pixels.apply_color_lut(stored, scan)
    if stored.ndim == 3:
        return Image.fromarray(eight_bit(stored))
    if window := _window(scan):
        gray = between(pydicom.pixels.apply_modality_lut(stored, scan).astype(float), *window)
    else:
        gray = eight_bit(stored)
    return Image.fromarray(255 - gray if scan.PhotometricInterpretation == "MONOCHROME1" else gray)


def _window(scan: Any) -> tuple[float, float] | None:
    """The values of black and of white, in the first window that the file suggests."""
    given = [scan.get("WindowCenter"), scan.get("WindowWidth")]
    if given[0] is None or not given[1]:
        return None
    centre, width = (float(np.ravel(each)[0]) for each in given)
    return centre - width / 2, centre + width / 2
