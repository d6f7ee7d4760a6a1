"""Other people's weights, from Hugging Face by name or from a path."""

import errno
import logging
from pathlib import Path

from launch.runtime.errors import UserError

_WORTH_A_NOTE = 20_000_000  # bytes
# The commits that the presets and the shipped models were made with. A branch may move on.
_PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


def model_file(name: str, flag: str, file: str = "model.safetensors", revision: str = "") -> Path:
    """Finds one file of a pretrained model.

    Args:
      name: The file itself, a folder that holds it, or OWNER/MODEL, which is downloaded once.
      flag: The flag that takes a path, for advice.
      file: Its name in a folder or on Hugging Face.
      revision: The commit to download. By default, the one that we pin, or else the latest.
    """
    path = Path(name) / file if Path(name).is_dir() else Path(name)
    if path.is_file():
        return path
    if path.suffix == ".safetensors" or not _is_hub_name(name):
        raise UserError(f"{path}: no such file{_how_to_convert(file, Path(name))}")
    return _download(name, flag, file, revision or _PINNED.get(name, "main"))


def revision_of(name: str, found: Path) -> str:
    """The commit of what `model_file` found for this name. Empty if the name is a path."""
    return "" if Path(name).exists() else found.parent.name  # as in snapshots/COMMIT/FILE


def _is_hub_name(name: str) -> bool:
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return not Path(name).exists()


def _download(name: str, flag: str, file: str, revision: str) -> Path:
    import huggingface_hub as hub  # slow to import

    if isinstance(held := hub.try_to_load_from_cache(name, file, revision=revision), str):
        return Path(held)
    try:
        size = hub.get_hf_file_metadata(hub.hf_hub_url(name, file, revision=revision)).size
        if size and size > _WORTH_A_NOTE:
            logging.getLogger(__name__).info(
                "downloading %s of %s (%.0f MB), this once", file, name, size / 1e6
            )
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # its errors, and its HTTP client's, share no base class
        raise UserError(f"{name}: {_failure(error, flag, file, revision)}") from None


def _failure(error: Exception, flag: str, file: str, revision: str) -> str:
    """Why a download failed, and what helps in that case."""
    from huggingface_hub import errors

    by_hand = f"Copy its {file} from another machine, and pass the path as {flag}"
    match error:
        case errors.GatedRepoError():
            return "this model is gated. Accept its terms on Hugging Face, and set HF_TOKEN"
        case errors.RepositoryNotFoundError():
            return (
                "no such file or folder here, and no such model on Hugging Face. "
                "Check the spelling, or set HF_TOKEN for a private model"
            )
        case errors.RevisionNotFoundError():
            return f"Hugging Face no longer has its revision {revision}. {by_hand}"
        case errors.EntryNotFoundError() if not isinstance(error, errors.LocalEntryNotFoundError):
            return f"this model on Hugging Face has no {file}{_how_to_convert(file)}"
        case errors.OfflineModeIsEnabled():
            return f"its {file} is not in the cache, and HF_HUB_OFFLINE is set. {by_hand}"
        case errors.HfHubHTTPError():
            status = error.response.status_code
            return f"Hugging Face answered {status} for its {file} at {revision}. {by_hand}"
        case OSError(filename=str()) | OSError(errno=errno.ENOSPC):
            return f"its {file} cannot be saved: {error}. HF_HOME moves the cache"
    return f"no such file here, and Hugging Face cannot be reached ({error!r:.100}). {by_hand}"


def _how_to_convert(file: str, folder: Path | None = None) -> str:
    """Older models have only vocab.txt, or only pytorch_model.bin, which is a pickle."""
    loader = {"tokenizer.json": "AutoTokenizer", "model.safetensors": "AutoModel"}.get(file)
    if not loader or (folder and not folder.is_dir()):
        return ""
    return (
        f". The package transformers makes one from older formats: "
        f"{loader}.from_pretrained(MODEL).save_pretrained(FOLDER)"
    )
