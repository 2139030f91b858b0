"""Libraries that only an extra installs."""

import importlib
from typing import Any

from comnivore.errors import InputError

_PURPOSES = {
    "models": "A pretrained model",
    "cluster": "A cluster",
    "scans": "A DICOM or HEIC image",
}


def require(module: str, extra: str = "models") -> Any:
    """Import `module`, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{_PURPOSES[extra]} needs {error.name}, which is not installed. "
            f'In a clone of Comnivore, run: pip install ".[{extra}]"'
        ) from None
