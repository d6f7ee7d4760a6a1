"""Other people's weights, from Hugging Face by name or from a path."""

import re
from pathlib import Path

from launch.errors import UserError

_FILE = "model.safetensors"


def weights_file(name: str, flag: str) -> Path:
    """A safetensors file, a folder that holds one, or OWNER/MODEL, which is downloaded once."""
    path = Path(name) / _FILE if Path(name).is_dir() else Path(name)
    if path.is_file():
        return path
    if path.suffix == ".safetensors" or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise UserError(f"{path}: no such file")
    import huggingface_hub  # slow to import

    try:
        return Path(huggingface_hub.hf_hub_download(name, _FILE))
    except Exception as error:  # its errors, and its HTTP client's, share no base class
        raise UserError(
            f"{name} could not be downloaded from Hugging Face ({type(error).__name__}). "
            f"Fetch its {_FILE} yourself, and pass the path as {flag}"
        ) from None
