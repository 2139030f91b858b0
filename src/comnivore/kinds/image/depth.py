"""Pixels of any type as bytes. An image's scale depends on that image alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_WHITE_LEVELS = (2**8 - 1, 2**12 - 1, 2**16 - 1)
_PIXELS_FOR_EACH_FAULTY = 1_000
_FEWEST_PIXELS = 32


def eight_bit(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """White is the smallest usual full scale that holds the pixels, bar a few hot ones.

    Microscopes keep 12 bits in 16-bit files, which would be black on the file's own scale.
    Floats run to 1 or to 255. Other values, such as a scan's negative ones, are stretched to fit.
    """
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = _usual_range(values)
    if low >= 0 and (pixels.dtype.kind in "iu" or 2 < high <= 255):
        return between(values, 0, next((level for level in _WHITE_LEVELS if high <= level), high))
    sound = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
    black = float(sound.min()) if low < 0 else 0.0
    return between(values, black, max(float(sound.max()), black + 1))


def between(values: NDArray[Any], black: float, white: float) -> NDArray[np.uint8]:
    scaled: NDArray[Any] = (values - black) * (255 / (white - black))
    return scaled.clip(0, 255).round().astype(np.uint8)


def _usual_range(values: NDArray[Any]) -> tuple[float, float]:
    channels = values.shape[2] if values.ndim == 3 else 1
    count = values.size // channels
    faulty = channels * max(count // _PIXELS_FOR_EACH_FAULTY, count >= _FEWEST_PIXELS)
    places = [faulty, values.size - 1 - faulty]
    low, high = np.partition(values, places, axis=None)[places]
    return float(low), float(high)
