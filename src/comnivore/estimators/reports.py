"""Where a fit's two pages go: the figures in the model's folder, and the examples beside it."""

from dataclasses import dataclass
from pathlib import Path

from comnivore.errors import InputError
from comnivore.storage.files import check_output_file
from comnivore.storage.manifest import read_manifest

INSIDE = "report.html"
# Each page says in its head which of the two it is; see the template fit.html.
_MARK = '<meta name="comnivore-report" content="{}">'
_HEAD_BYTES = 1_000


def report_path(folder: str | Path, report: str | Path | None = None) -> Path:
    """Where the page with examples goes, once it is clear that writing it there loses nothing."""
    folder = Path(folder).expanduser()
    named = folder.resolve() if folder.name in ("", "..") else folder
    path = Path(report).expanduser() if report else named.parent / f"{named.name}-{INSIDE}"
    advice = "Choose the report's file with --report (report= in Python)."
    if path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path} shows training rows: keep it out of the model's folder. {advice}")
    try:
        check_output_file(path)
    except InputError as error:
        raise InputError(f"{error} {advice}") from None
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _MARK.format("examples").encode() not in file.read(_HEAD_BYTES):
                raise InputError(f"{path} exists, and is not a training report. {advice}")
    return path


@dataclass(frozen=True)
class SavedReport:
    """The page that came with a loaded model, kept so that saving again loses nothing."""

    figures: str = ""
    examples: str = ""
    """Earlier releases kept this page in the folder."""

    @classmethod
    def read(cls, folder: str | Path) -> "SavedReport":
        path = Path(folder).expanduser() / INSIDE
        listed = (read_manifest(path.parent) or {}).get("files") or ()
        if INSIDE not in listed or path.is_symlink() or not path.is_file():
            return cls()
        page = path.read_bytes().decode(errors="replace")
        if _MARK.format("figures") in page[:_HEAD_BYTES]:
            return cls(figures=page)
        return cls(examples=page.replace("<head>", f"<head>\n{_MARK.format('examples')}", 1))

    @property
    def has_examples(self) -> bool:
        return bool(self.examples)

    def shareable(self) -> "SavedReport":
        return SavedReport(self.figures)

    def to_html(self) -> str:
        return self.examples or self.figures
