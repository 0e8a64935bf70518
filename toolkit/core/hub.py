"""Files of pretrained models, from a folder or by name from Hugging Face. Only names are ever sent."""

import logging
import os
from pathlib import Path

from bitintent.core.errors import BitintentError

_PATIENCE = 15  # seconds


class Missing(BitintentError):
    """The model is there, but not the file."""


def fetch(model: str, *names: str, cure: str) -> Path:
    """The first of the files `names` that `model` has. `cure` says what to do without it."""
    if Path(model).is_dir():
        found = next((path for name in names if (path := Path(model, name)).is_file()), None)
    else:
        found = _from_hub(model, names, cure)
    if not found:
        raise Missing(f"{model} has no {' or '.join(names)}: {cure}")
    return found


def short_name(model: str | os.PathLike[str]) -> str:
    """What a model's file says of its teacher, which is never a path."""
    return Path(model).resolve().name[:60]


def _from_hub(model: str, names: tuple[str, ...], cure: str) -> Path | None:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # What is cached is used as it is, so that training works offline and repeats itself.
        cached = [try_to_load_from_cache(model, name) for name in names]
        if found := next((path for path in cached if isinstance(path, str)), None):
            return Path(found)
        for name in names:
            try:
                get_hf_file_metadata(hf_hub_url(model, name), timeout=_PATIENCE)  # a download would retry for long
            except errors.HfHubHTTPError as error:
                if isinstance(error, errors.RepositoryNotFoundError) or error.response.status_code not in (403, 404):
                    raise
            else:
                return Path(hf_hub_download(model, name))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise BitintentError(f"{model} is neither a folder nor a public model on Hugging Face: {cure}") from error
    except Exception as error:  # its HTTP client's errors are no OSErrors
        raise BitintentError(f"cannot fetch {model} from Hugging Face. Go online, or {cure}") from error
    return None
