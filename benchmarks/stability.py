"""Whether the verdicts hold over seeds, over orders of the rows, and with the images as JPEG.

python -m benchmarks.stability DATA_FOLDER [NAME]...
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.output import print_table
from benchmarks.suite import SUITE
from comnivore.storage.cache_folder import cache_folder

PROBLEMS = ("xrays", "lesions", "ages", "celeba", "bios", "waterbirds", "actions", "scenes")
AS_JPEG = PROBLEMS[:4]


def verdict(problem, seed=0):
    """What was treated, and else what the headline raises."""
    return problem.fit("auto", seed).summary_.lines()[0].partition(". ")[0]


def shuffled(problem, seed):
    return replace(
        problem, train=problem.train.sample(frac=1, random_state=seed, ignore_index=True)
    )


def as_jpeg(problem, name):
    folder = cache_folder() / "benchmarks" / "jpeg" / name
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{row}.jpg" for row in range(len(problem.train))]
    for source, path in zip(problem.train.image, paths, strict=True):
        Image.open(source).convert("RGB").save(path, quality=85)
    return replace(problem, train=problem.train.assign(image=paths))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=PROBLEMS)
    arguments, rows = parser.parse_args(), []
    for name in arguments.names:
        problem = SUITE[name][1](arguments.data)
        verdicts = [verdict(problem, seed) for seed in range(5)]
        verdicts += [verdict(shuffled(problem, seed)) for seed in range(3)]
        verdicts += [verdict(as_jpeg(problem, name))] if name in AS_JPEG else []
        told = "; ".join(f"{each} ({count})" for each, count in Counter(verdicts).items())
        rows.append({"problem": name, "verdicts": told})
        if name == "celeba":
            for form, each in {"as given": problem, "JPEG": as_jpeg(problem, name)}.items():
                plain, named = (
                    each.using(avoid=words).measure(seeds=3)[0]["worst group"]
                    for words in (None, ["man", "woman"])
                )
                print(f"CelebA {form}: {plain:.1f}, and avoiding man and woman {named:.1f}")
    print_table(rows)


if __name__ == "__main__":
    main()
