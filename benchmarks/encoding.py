"""`comnivore embed` beside a plain transformers loop, as whole processes on the same cores.

python -m benchmarks.encoding [--images 1000] [--encoder NAME]...
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images
from sklearn.metrics.pairwise import paired_cosine_distances

from benchmarks.output import print_table
from benchmarks.processes import run
from comnivore.data.rows import Part, Rows
from comnivore.encoders.hub import WEIGHTS, find_checkpoint
from comnivore.encoders.image import DINOV2_SMALL, SIGLIP
from comnivore.features.candidate_sets import encode, side_by_side
from comnivore.kinds.image.candidate_sets import image_sets
from comnivore.kinds.registry import KINDS

COMPARED_IMAGES = 16
# These would hold torch to fewer cores than `embed` uses.
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def write_photos(folder, count):
    """JPEGs of 500 by 375 pixels: a different crop of scikit-learn's two photographs each."""
    rng = np.random.default_rng(0)
    photos = [Image.fromarray(pixels) for pixels in load_sample_images().images]
    folder.mkdir()
    for number in range(count):
        left, top, width = rng.uniform((0, 0, 250), (200, 90, 440))
        box = (left, top, left + width, top + 0.75 * width)
        crop = photos[number % 2].resize((500, 375), box=box)
        crop.save(folder / f"{number:05}.jpg", quality=90)
    return folder


def race(name, photos, work):
    def embed(what, images):
        return run(what, "comnivore", "embed", images, "--encoder", name, "--out", work / "out.npz")

    def empty_the_cache():
        shutil.rmtree(work / "cache" / "embeddings")

    find_checkpoint(name).file(WEIGHTS)  # A download is not timed.
    converting = embed("embed one image, with the conversion", photos / "00000.jpg")
    empty_the_cache()
    converted = embed("embed one image, converted", photos / "00000.jpg")
    empty_the_cache()
    plain = run("plain loop", "benchmarks.plain_encoding", name, photos, work / "plain.npz")
    rows = [plain, embed("embed, empty cache", photos), embed("embed, full cache", photos)]
    for row in rows:
        row["speed-up"] = plain["seconds"] / row["seconds"]
        row["CPU speed-up"] = plain["CPU seconds"] / row["CPU seconds"]
    return [*rows, converting, converted]


def agreement(name, photos):
    part = Part("image", KINDS["image"], sorted(photos.iterdir())[:COMPARED_IMAGES])
    fast, exact = (
        side_by_side(encode(Rows((part,)), image_sets(part, [(name, "original")], p)))
        for p in ("auto", "fp32")
    )
    cosines = 1 - paired_cosine_distances(fast, exact)
    return {"encoder": name, "mean cosine": cosines.mean(), "least cosine": cosines.min()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: this benchmark makes its own images")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--encoder", action="append")
    options = parser.parse_args()
    for name in THREAD_LIMITS:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["COMNIVORE_CACHE"] = str(work / "cache")
        photos = write_photos(work / "photos", options.images)
        names = options.encoder or (DINOV2_SMALL, SIGLIP)
        for name in names:
            print_table(race(name, photos, work), f"{name}, {options.images:,} JPEGs")
        agreements = [agreement(name, photos) for name in names]
        print_table(agreements, f"The default precision against fp32, {COMPARED_IMAGES} JPEGs", 3)


if __name__ == "__main__":
    main()
