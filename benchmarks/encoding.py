"""`comnivore embed` beside a plain transformers loop, as whole processes; and the cache at scale.

python -m benchmarks.encoding [--images 1000]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images

from benchmarks.output import print_table
from comnivore.candidates.cache import EmbeddingCache
from comnivore.candidates.images.encoders.pretrained import DINOV2_SMALL, SIGLIP, Pretrained
from comnivore.candidates.images.featurizer import fit_image_features

COMPARED_IMAGES = 16
CACHED_ROWS, CACHED_WIDTH = 300_000, 768


def write_photos(folder, count):
    """JPEGs of 500 by 375 pixels: a different crop of scikit-learn's two photographs each."""
    rng = np.random.default_rng(0)
    photos = [Image.fromarray(pixels) for pixels in load_sample_images().images]
    (folder / "photos").mkdir(parents=True)
    for number in range(count):
        left, top, width = rng.uniform((0, 0, 250), (200, 90, 440))
        box = (left, top, left + width, top + 0.75 * width)
        crop = photos[number % 2].resize((500, 375), box=box)
        crop.save(folder / "photos" / f"{number:05}.jpg", quality=90)
    return folder


def run(what, *arguments):
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{what} failed.")
    return {
        "run": what,
        "seconds": time.perf_counter() - started,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss // 1024,
    }


def race(name, photos, one_photo, work):
    Pretrained.find(name)
    out = work / "out.npz"
    options = ("--encoder", name, "--out", out)
    conversion = run("one image, with the conversion", "comnivore", "embed", one_photo, *options)
    shutil.rmtree(work / "cache" / "embeddings")
    plain = run("plain loop", "benchmarks.plain_encoding", name, photos, work / "plain.npz")
    empty = run("embed, empty cache", "comnivore", "embed", photos, *options)
    full = run("embed, full cache", "comnivore", "embed", photos, *options)
    for row in (plain, empty, full):
        row["speed-up"] = plain["seconds"] / row["seconds"]
        row["CPU speed-up"] = plain["CPU seconds"] / row["CPU seconds"]
    return [plain, empty, full, conversion]


def agreement(name, photos):
    paths = sorted(photos.rglob("*.jpg"))[:COMPARED_IMAGES]
    fast, exact = (
        fit_image_features(paths, [(name, "original")], precision=each)
        .transform(paths)
        .popitem()[1]
        for each in ("auto", "fp32")
    )
    lengths = np.linalg.norm(fast, axis=1) * np.linalg.norm(exact, axis=1)
    cosines = (fast * exact).sum(axis=1) / lengths
    return {"encoder": name, "mean cosine": cosines.mean(), "least cosine": cosines.min()}


def read_large_cache():
    rng = np.random.default_rng(0)
    digests = [rng.bytes(32).hex() for _ in range(CACHED_ROWS)]
    cache, block = EmbeddingCache("benchmark"), rng.random((CACHED_ROWS // 30, CACHED_WIDTH))
    for start in range(0, CACHED_ROWS, len(block)):
        cache.store(digests[start : start + len(block)], block)
    for count in (1, CACHED_ROWS):
        started, cpu_started = time.perf_counter(), time.process_time()
        _, found = cache.fetch(digests[:count])
        yield {
            "rows read": found.sum(),
            "seconds": time.perf_counter() - started,
            "CPU seconds": time.process_time() - cpu_started,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: this benchmark makes its own images")
    parser.add_argument("--images", type=int, default=200)
    count = parser.parse_args().images
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["COMNIVORE_CACHE"] = str(work / "cache")
        photos, one_photo = write_photos(work / "many", count), write_photos(work / "one", 1)
        for name in (DINOV2_SMALL, SIGLIP):
            print_table(race(name, photos, one_photo, work), f"{name}, {count:,} JPEGs")
        agreements = [agreement(name, photos) for name in (DINOV2_SMALL, SIGLIP)]
        print_table(agreements, f"The default precision against fp32, {COMPARED_IMAGES} JPEGs", 3)
        print_table(list(read_large_cache()), f"A cache of {CACHED_ROWS:,} embeddings", 3)


if __name__ == "__main__":
    main()
