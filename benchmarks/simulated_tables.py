"""Tables from several sites, and a new site at which the unstable effects reverse."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Sites:
    """The recipe. Columns are named for their part: `cause_0`, `stable_0`, `unstable_0`..."""

    slopes: tuple = (2.0, 1.0, 0.6)
    """Of the unstable effects on the label, one a training site."""
    offset: float = 0.0
    """How far the unstable effects' level moves between sites."""
    rows: int = 1000
    """At each site."""
    classes: int = 2
    """0 for regression."""
    causes: int = 3
    stable: int = 2
    unstable: int = 2
    noise: int = 4
    shift: float = 0.5
    """How far the means of causes and of noise move between sites."""
    stretch: float = 0.0
    """How far the logarithm of the causes' scale moves."""
    base_rate: float = 0.0
    """How far the label moves of its own accord."""
    rarity: float = 0.0
    """Taken off the log odds of every class but the first."""
    wobble: float = 0.0
    """How far the slopes of causes and stable effects move, as a share."""
    curved: bool = False
    """The causes act through a square, a sine and a product."""
    categorical: bool = False
    """The unstable effects are recorded as categories."""
    shared_noise: float = 0.0
    """How much the unstable effects have in common with each other, and with `noise_0`."""
    gaps: float = 0.0
    """The share of missing cells."""

    def draw(self, seed):
        """The training sites and the new site, as frames with the columns `site` and `label`."""
        rng = np.random.default_rng(seed)
        law = rng.choice([-1, 1], self.causes) * rng.uniform(0.7, 1.3, self.causes)
        width = self.causes + self.stable + self.unstable + self.noise
        axes = rng.normal(size=(width, max(self.classes, 1)))
        axes = np.array([[-1.0, 1.0]] * width) if self.classes == 2 else axes
        axes = axes / np.sqrt((axes**2).mean(axis=1, keepdims=True))
        slopes = (*self.slopes, -np.mean(self.slopes) if np.ptp(self.slopes) else self.slopes[0])
        offsets = (*np.linspace(-self.offset, self.offset, len(self.slopes)), 3 * self.offset)
        sites = [self._site(rng, law, axes, *both) for both in zip(slopes, offsets, strict=True)]
        table = pd.concat([s.assign(site=f"site {i}") for i, s in enumerate(sites)])
        for name in table.columns.drop(["label", "site"]):
            if self.categorical and name.startswith("unstable"):
                table[name] = pd.cut(table[name], [-99, -1, 0, 1, 99], labels=list("dbca"))
            else:
                table[name] = table[name] * 10 ** rng.uniform(-2, 3) + rng.normal(0, 100)
            table[name] = table[name].mask(rng.random(len(table)) < self.gaps)
        table = table.reset_index(drop=True)
        return table.iloc[: -self.rows], table.iloc[-self.rows :]

    def _site(self, rng, law, axes, slope, offset):
        def normal(width, shift=0.0, stretch=0.0):
            scale = np.exp(rng.normal(0, stretch, width))
            return rng.normal(rng.normal(0, shift, width), scale, (self.rows, width))

        causes, noise = (
            normal(self.causes, self.shift, self.stretch),
            normal(self.noise, self.shift),
        )
        acting = _bend(causes) if self.curved else causes
        drive = (acting * law * rng.normal(1, self.wobble, self.causes)) @ axes[: self.causes]
        drive += rng.normal(0, self.base_rate, drive.shape[1])
        if self.classes:
            drive[:, 1:] -= 2 * self.rarity
            label = (drive / 2 + rng.gumbel(size=drive.shape)).argmax(axis=1)
            signal = axes[self.causes :, label].T
        else:
            label = drive[:, 0] + rng.normal(size=self.rows)
            signal = np.outer(label / 2, axes[self.causes :, 0])
        stable = rng.normal(0.6, 0.6 * self.wobble, self.stable) * signal[
            :, : self.stable
        ] + normal(self.stable)
        unstable = slope * signal[:, self.stable : self.stable + self.unstable] + offset
        unstable += normal(self.unstable) + self.shared_noise * (
            noise[:, :1].sum(1, keepdims=True) + normal(1)
        )
        parts = {"cause": causes, "stable": stable, "unstable": unstable, "noise": noise}
        frames = [pd.DataFrame(part).add_prefix(f"{name}_") for name, part in parts.items()]
        return pd.concat(frames, axis=1).assign(label=label)


def _bend(causes):
    bent = causes.copy()
    bent[:, 0] = causes[:, 0] ** 2 - 1
    bent[:, 1:2] = 1.5 * np.sin(1.5 * causes[:, 1:2])
    bent[:, 2:3] = causes[:, 2:3] * (1 + causes[:, :1])
    return bent
