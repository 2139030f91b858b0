"""The paper's Tables 1 and 2, with its manual candidate sets, beside its published figures.

python -m benchmarks.paper_tables DATA_FOLDER [NAME]... [--seeds 3] [--train ROWS]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks import problems
from benchmarks.output import print_table
from comnivore.encoders.image import SIGLIP

FACE = "cover:0.25,0.4,0.75,0.85"
# The paper's Table 6. SigLIP stands in for CLIP, and DINOv2's attention for DeepLabV3.
SETS = {
    "Waterbirds": (problems.waterbirds, SIGLIP, ["subject"]),
    "CelebA": (problems.celeba, SIGLIP, ["original", "subject+crop:top:0.7", f"subject+{FACE}"]),
    "ColorMNIST": (problems.zeros_and_ones, "pixels", ["original", "bw"]),
}
# For each row: its method, whether it reads the candidate sets, and the paper's (new, original)
# accuracies on the sets above.
ROWS = {
    "IRM": ("irm", False, [(37.5, 72.3), (63.3, 88.5), (66.9, 70.8)]),
    "REx": ("rex", False, [(58.6, 95.5), (61.6, 85.1), (68.7, 71.5)]),
    "ERM": ("erm", False, [(24.6, 96.0), (2.2, 93.8), (9.0, 93.0)]),
    "ERM on the candidate sets": ("erm", True, [(63.7, 93.7), (52.0, 90.0), (22.8, 100.0)]),
    "Comnivore-G": ("comnivore-g", True, [(71.0, 91.4), (60.4, 88.6), (70.4, 99.7)]),
    "Comnivore-V": ("comnivore-v", True, [(71.0, 90.7), (63.4, 90.1), (80.0, 67.2)]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(SETS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--train", type=int, help="fit on a sample of so many rows")
    arguments = parser.parse_args()
    for name in arguments.names or SETS:
        build, encoder, views = SETS[name]
        problem = build(arguments.data, "test")
        if arguments.train:
            sample = problem.train.sample(arguments.train, random_state=0, ignore_index=True)
            problem = replace(problem, train=sample)
        rows = []
        for row, (method, uses_views, published) in ROWS.items():
            options = {"encoder": encoder, "view": views if uses_views else "original"}
            scores, _ = problem.using(**options).measure(method, arguments.seeds)
            new, original = published[list(SETS).index(name)]
            rows.append((row, scores["worst group"], new, scores["training mix"], original))
        columns = ("method", "new", "new, paper", "original", "original, paper")
        print_table([dict(zip(columns, row, strict=True)) for row in rows], name)


if __name__ == "__main__":
    main()
