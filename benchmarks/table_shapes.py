"""Tables of other shapes than `Sites` makes, each a small story of how sites differ.

A story gives one site's columns. Its `level` says how strong the shortcut is there: it runs from
1 down to 0 over the training sites. At the new site it is `NEW`, where the shortcut reverses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

NEW = -5.0


@dataclass(frozen=True)
class Shape:
    """Columns are named for their part, as in `Sites`."""

    story: Callable
    classes: int = 2
    sizes: tuple = (1000, 1000, 1000)

    def draw(self, seed):
        """The training sites and the new site, as frames with the columns `site` and `label`."""
        rng = np.random.default_rng(seed)
        plan = [*zip(np.linspace(1, 0, len(self.sizes)), self.sizes, strict=True), (NEW, 2000)]
        sites = [
            pd.DataFrame(self.story(Draws(rng, rows), level)).assign(site=f"site {i}")
            for i, (level, rows) in enumerate(plan)
        ]
        return pd.concat(sites[:-1], ignore_index=True), sites[-1]


@dataclass(frozen=True)
class Draws:
    rng: np.random.Generator
    rows: int

    def normal(self, mean=0.0, scale=1.0):
        return self.rng.normal(mean, scale, self.rows)

    def shifted(self, by=0.7):
        """Normal, round a mean of the site's own."""
        return self.normal(self.rng.normal(0, by))

    def coin(self, chance):
        return (self.rng.random(self.rows) < chance).astype(int)

    def copy(self, label, chance, classes=2):
        """The label with this chance, and otherwise another class."""
        other = (label + self.rng.integers(1, classes, self.rows)) % classes
        return np.where(self.coin(chance), label, other)


def _between(level, weakest, strongest, new):
    return new if level == NEW else weakest + level * (strongest - weakest)


def _base(draw, classify=True, shift=0.7, prior=0.0):
    """Two shifting causes, a stable effect and noise; and the label as a number round 0."""
    a, b = draw.shifted(shift), draw.shifted(shift)
    drive = 1.2 * a - b + prior
    label = draw.coin(expit(drive)) if classify else drive + draw.normal()
    signal = 2.0 * label - 1 if classify else label / 2
    columns = {"cause_a": a, "cause_b": b, "stable_a": draw.normal(0.6 * signal)}
    return columns | {"noise_a": draw.shifted(), "noise_b": draw.normal(), "label": label}, signal


def slope(weakest, strongest, classify=True, bend=None, **options):
    def story(draw, level):
        columns, signal = _base(draw, classify, **options)
        effect = draw.normal(_between(level, weakest, strongest, -strongest) * signal)
        return columns | {"unstable_a": bend(effect) if bend else effect}

    return story


def flag(weakest, strongest):
    def story(draw, level):
        columns, _ = _base(draw)
        agrees = _between(level, weakest, strongest, 0.1)
        return columns | {"unstable_a": draw.copy(columns["label"], agrees)}

    return story


def noise_moves(classify):
    def story(draw, level):
        columns, signal = _base(draw, classify)
        return columns | {"unstable_a": draw.normal(signal, _between(level, 1.2, 0.4, 5.0))}

    return story


def ward(draw, level):
    a, b = draw.shifted(), draw.shifted()
    label = (np.array([a, b, -a, -b]) * 1.5 + draw.rng.gumbel(size=(4, draw.rows))).argmax(axis=0)
    wards = np.array(list("nesw"))[draw.copy(label, _between(level, 0.7, 0.9, 0.05), 4)]
    return {"cause_a": a, "cause_b": b, "unstable_a": wards, "label": label}


def one_class_marked(draw, level):
    a, b = draw.shifted(0.3), draw.shifted(0.3)
    label = (np.array([a, b, -a - b]) * 1.5 + draw.rng.gumbel(size=(3, draw.rows))).argmax(axis=0)
    mark = draw.normal(_between(level, 1.5, 3.0, -3.0) * (label == 2))
    return {"cause_a": a, "cause_b": b, "unstable_a": mark, "label": label}


def recoded(draw, level):
    """Each site has its own codes for the outcome."""
    columns, _ = _base(draw)
    codes = 2 * draw.rng.integers(1000) + draw.copy(columns["label"], 0.9)
    return columns | {"unstable_a": [f"code {code}" for code in codes]}


def gaps_tell(draw, level):
    columns, _ = _base(draw)
    ordered = draw.copy(columns["label"], _between(level, 0.7, 0.92, 0.1))
    return columns | {"unstable_a": np.where(ordered, draw.normal(), np.nan)}


def label_shift(draw, level):
    label = draw.coin(_between(level, 0.15, 0.7, 0.5))
    signal = 2.0 * label - 1
    stable = {f"stable_{i}": draw.normal(0.5 * signal) for i in range(3)}
    unstable = draw.normal(_between(level, 0.8, 1.8, -1.5) * signal)
    return stable | {"unstable_a": unstable, "noise_a": draw.shifted(), "label": label}


def lone_cause(weakest, strongest, classify=True, mean=0.0):
    """The shortcut follows the label as it is, so its level moves with its slope."""

    def story(draw, level):
        a = draw.shifted()
        label = draw.coin(expit(2 * a)) if classify else draw.normal(a + mean)
        unstable = draw.normal(_between(level, weakest, strongest, -strongest) * label)
        return {"cause_a": a, "unstable_a": unstable, "noise_a": draw.normal(), "label": label}

    return story


def interaction(draw, level):
    a, b = draw.shifted(), draw.shifted()
    label = draw.coin(expit(3 * a * b))
    unstable = draw.normal(_between(level, 0.8, 1.8, -1.5) * (2 * label - 1))
    return {"cause_a": a, "cause_b": b, "unstable_a": unstable, "label": label}


def curves(classify):
    def story(draw, level):
        a, b, c = draw.shifted(), draw.shifted(), draw.shifted()
        drive = 2 * np.sin(1.5 * a) + np.abs(b) * 1.5 - 1.5 + 2 * np.tanh(2 * c)
        label = draw.coin(expit(drive)) if classify else drive + draw.normal(0, 0.7)
        signal = 2.0 * label - 1 if classify else label / 2
        unstable = draw.normal(_between(level, 0.8, 1.8, -1.5) * signal)
        causes = {"cause_a": a, "cause_b": b, "cause_c": c}
        return causes | {"unstable_a": unstable, "label": label}

    return story


def chain(draw, level):
    """A second column copies the unstable one, and a third mixes the label with a cause."""
    columns, signal = _base(draw)
    first = draw.normal(_between(level, 0.8, 1.8, -1.5) * signal)
    third = draw.normal(_between(level, 0.8, 1.8, -1.5) * signal + columns["cause_a"])
    return columns | {"unstable_a": first, "unstable_b": draw.normal(first), "unstable_c": third}


def hidden_cause(draw, level):
    a, hidden = draw.shifted(), draw.normal()
    proxy = draw.normal(_between(level, 0.3, 1.5, -1.5) * hidden)
    return {"cause_a": a, "unstable_a": proxy, "label": draw.coin(expit(1.5 * a + 2 * hidden))}


def scaled_noise(draw, level):
    """The regression of Arjovsky et al. (2019): the label's noise grows, its effect's does not."""
    scale = _between(level, 0.5, 2.0, 5.0)
    a = draw.normal(0, scale)
    label = draw.normal(a, scale)
    return {"cause_a": a, "stable_a": draw.normal(label), "label": label}


def tangled_causes(classify):
    """No shortcut: correlated, skewed and categorical causes, whose values shift far."""

    def story(draw, level):
        a = draw.shifted(1.0)
        b, c = 0.8 * a + draw.shifted(), np.exp(0.6 * draw.shifted())
        kind = draw.rng.choice(3, draw.rows, p=draw.rng.dirichlet([2, 2, 2]))
        drive = 1.5 * a - b + np.log(c) * 1.5 + (kind - 1)
        label = draw.coin(expit(drive)) if classify else drive + draw.normal()
        kinds = np.array(list("xyz"))[kind]
        return {"cause_a": a, "cause_b": b, "cause_c": c, "cause_d": kinds, "label": label}

    return story


def base_rates(classify):
    """No shortcut: each site adds its own amount to the label."""
    return lambda draw, level: _base(draw, classify, prior=_between(level, -1.0, 1.0, 0.0))[0]


def threshold(draw, level):
    """The label is a sharp function of causes that shift."""
    a, b, c = draw.shifted(), draw.shifted(), draw.shifted()
    label = (a + b - c + draw.normal(0, 0.5) > 0).astype(int)
    unstable = draw.normal(_between(level, 1.0, 2.0, -2.0) * (2 * label - 1), 0.5)
    return {"cause_a": a, "cause_b": b, "cause_c": c, "unstable_a": unstable, "label": label}


SHAPES = {
    "a faint shortcut": Shape(slope(0.1, 0.5)),
    "an overwhelming shortcut": Shape(slope(3.0, 5.0)),
    "a shortcut that barely moves": Shape(slope(1.6, 2.0)),
    "a shortcut whose sign differs": Shape(slope(-1.0, 2.0)),
    "a skewed shortcut": Shape(slope(0.8, 1.8, bend=np.exp)),
    "a shortcut that levels off": Shape(slope(0.8, 1.8, bend=np.tanh)),
    "a rare class": Shape(slope(0.8, 1.8, prior=-3.5)),
    "regression, a strong shortcut": Shape(slope(3.0, 5.0, classify=False), 0),
    "regression, far shifts": Shape(slope(0.8, 1.8, classify=False, shift=1.5), 0),
    "regression, a skewed shortcut": Shape(slope(0.5, 1.2, classify=False, bend=np.exp), 0),
    "one cause": Shape(lone_cause(0.8, 2.5)),
    "one cause, a strong shortcut": Shape(lone_cause(3.0, 6.0)),
    "regression, one cause": Shape(lone_cause(1.0, 2.0, classify=False), 0),
    "regression, one cause, a strong shortcut": Shape(lone_cause(3.0, 4.0, classify=False), 0),
    "regression, a label far from 0": Shape(lone_cause(1.0, 2.0, classify=False, mean=10.0), 0),
    "two sites": Shape(slope(1.0, 1.8), sizes=(1000, 1000)),
    "ten small sites": Shape(slope(0.6, 2.0), sizes=(60,) * 10),
    "one large site, two small": Shape(slope(0.6, 2.0), sizes=(3000, 80, 80)),
    "a flag, right in 80% to 90%": Shape(flag(0.8, 0.9), sizes=(1000, 1000)),
    "a flag, right in 85% to 95%": Shape(flag(0.85, 0.95)),
    "a flag, right in 95% to 100%": Shape(flag(0.95, 1.0)),
    "only the noise moves": Shape(noise_moves(True)),
    "regression, only the noise moves": Shape(noise_moves(False), 0),
    "four classes, a categorical shortcut": Shape(ward, 4),
    "a mark on one class of three": Shape(one_class_marked, 3),
    "each site has its own codes": Shape(recoded),
    "missing cells are the shortcut": Shape(gaps_tell),
    "label shift": Shape(label_shift),
    "causes act only together": Shape(interaction),
    "curved causes": Shape(curves(True)),
    "regression, curved causes": Shape(curves(False), 0),
    "a sharp threshold": Shape(threshold),
    "a chain of shortcuts": Shape(chain),
    "a proxy of a hidden cause": Shape(hidden_cause),
    "no shortcut, the label's noise moves": Shape(scaled_noise, 0),
    "no shortcut, tangled causes": Shape(tangled_causes(True)),
    "no shortcut, tangled causes, regression": Shape(tangled_causes(False), 0),
    "no shortcut, base rates move": Shape(base_rates(True)),
    "no shortcut, base rates move, regression": Shape(base_rates(False), 0),
}
