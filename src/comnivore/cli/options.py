"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
from typer.core import TyperCommand

METHOD_NAMES = "auto, comnivore-g, comnivore-v, erm, irm, rex, groupdro, dfr or xrm"
VOTER_NAMES = "pc, fci, ges, gs, iamb, inter-iamb, exact, notears, notears-mlp, icp or mechanism"

_DATA, _SHORTCUTS, _FEATURES, _RUNNING = "Data", "Shortcuts", "Features", "Running"


class Task(StrEnum):
    classify = "classify"
    regress = "regress"


class Precision(StrEnum):
    auto = "auto"
    fp32 = "fp32"


class Command(TyperCommand):
    """An option that takes one value is refused a second, which would replace the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given: Any = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            if given.count(each) > 1 and not each.multiple and not getattr(each, "is_flag", False):
                raise BadParameter("Give it only once.", ctx, each)
        return super().parse_args(ctx, args)


def option(metavar: str, help: str, panel: str | None = None, **how: Any) -> Any:
    """An option that shows its default only where its help names one."""
    return Option(metavar=metavar, help=help, rich_help_panel=panel, show_default=False, **how)


def argument(metavar: str, help: str) -> Any:
    return Argument(metavar=metavar, help=help, show_default=False)


def _as_seed(seed: int) -> int:
    """Typer's own range check would print its bounds in the help."""
    if not 0 <= seed < 2**31:
        raise BadParameter(f"It must be from 0 to {2**31 - 1}.")
    return seed


Data = Annotated[
    Path, argument("DATA", "Class folders, a table, an .npz of X and y, or a WILDS download.")
]
ModelFolder = Annotated[Path, argument("MODEL", "A folder that fit wrote.")]
Label = Annotated[str | None, option("COL", "The label's column, if not 'label'.", _DATA)]
Texts = Annotated[
    list[str] | None, option("COL...", "A column of texts, if not 'text'. Two are compared.", _DATA)
]
Image = Annotated[str | None, option("COL", "The column of images, if not 'image'.", _DATA)]
ImageFolder = Annotated[
    Path | None, option("DIR", "Where the images' paths or bare names lie.", _DATA)
]
Environment = Annotated[
    str | None, option("COL", "Where each row comes from, such as its hospital.", _DATA)
]
Nuisances = Annotated[
    list[str] | None, option("COL...", "A column that the label should not depend on.", _SHORTCUTS)
]
Ignored = Annotated[list[str] | None, option("COL...", "A column that is not a feature.", _DATA)]
Groups = Annotated[list[str] | None, option("COL...", "A column to score by, with the class.")]
Views = Annotated[
    list[str] | None, option("NAME...", "A view, such as grayscale or subject+crop:top.", _FEATURES)
]
Encoders = Annotated[
    list[str] | None,
    option("NAME...", "A Hugging Face name, a local folder, pixels or tfidf.", _FEATURES),
]
Precisions = Annotated[
    Precision, option("auto|fp32", "auto runs encoders as fast as the hardware allows.", _RUNNING)
]
Cluster = Annotated[str | None, option("ADDRESS", "A Dask scheduler to run on.", _RUNNING)]
Seed = Annotated[int, option("N", "The random seed, if not 0.", _RUNNING, callback=_as_seed)]
Report = Annotated[Path | None, option("FILE", "Also write the result as an HTML page.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """The options of both `fit` and `compare`."""

    label: Label = None
    text: Texts = None
    image: Image = None
    images: ImageFolder = None
    feature: Annotated[
        list[str] | None, option("COL...", "A column to learn from beside texts or images.", _DATA)
    ] = None
    env: Environment = None
    ignore: Ignored = None
    unit: Annotated[
        str | None, option("COL", "What rows share, such as a patient: one fold each.", _DATA)
    ] = None
    weight: Annotated[
        str | None, option("COL", "How much each row counts. 0 leaves it out.", _DATA)
    ] = None
    class_weight: Annotated[
        list[str] | None,
        option("balanced|CLASS=N...", "How much a class counts, to find a rare one.", _DATA),
    ] = None
    task: Annotated[
        Task | None, option("classify|regress", "Needed only if the label leaves it open.", _DATA)
    ] = None
    val: Annotated[Path | None, option("DATA", "Validation data to choose by.", _DATA)] = None
    nuisance: Nuisances = None
    avoid: Annotated[
        list[str] | None, option("WORD...", "Something not to rely on, in words.", _SHORTCUTS)
    ] = None
    keep: Annotated[
        list[str] | None, option("NAME...", "A suspected shortcut to leave alone.", _SHORTCUTS)
    ] = None
    knowledge: Annotated[
        str | None,
        option("SOURCE", "Describes the classes: a JSON file, or wikipedia.", _SHORTCUTS),
    ] = None
    captioner: Annotated[
        str | None, option("NAME", "A captioning model to describe the images.", _SHORTCUTS)
    ] = None
    encoder: Encoders = None
    view: Views = None
    precision: Precisions = Precision.auto
    cluster: Cluster = None
    seed: Seed = 0


def with_fit_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of `FitOptions` in place of the command's `options` parameter."""
    shared = inspect.signature(FitOptions).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]

    @wraps(command)
    def gathered(**values: Any) -> None:
        options = FitOptions(**{name: values.pop(name) for name in shared})
        command(**values, options=options)

    vars(gathered)["__signature__"] = inspect.Signature([*own, *shared.values()])
    gathered.__annotations__ = {p.name: p.annotation for p in (*own, *shared.values())}
    return gathered
