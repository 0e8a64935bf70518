"""Files of pretrained models, from a folder or by name from Hugging Face. Only names are ever sent."""

import logging
from pathlib import Path

from bitintent.errors import BitintentError

_PATIENCE = 15  # seconds


def fetch(model: str, *names: str, cure: str) -> Path:
    """The first of the files `names` that `model` has. `cure` says what to do without it."""
    if Path(model).is_dir():
        for path in (Path(model, name) for name in names):
            if path.is_file():
                return path
        raise BitintentError(f"the folder {model} has no {' or '.join(names)}: {cure}")

    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # What is cached is used as it is, so that training works offline and repeats itself.
        for cached in (try_to_load_from_cache(model, name) for name in names):
            if isinstance(cached, str):
                return Path(cached)
        for name in names:
            try:
                get_hf_file_metadata(hf_hub_url(model, name), timeout=_PATIENCE)  # a download would retry for long
                return Path(hf_hub_download(model, name))
            except errors.RemoteEntryNotFoundError:
                continue
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise BitintentError(f"{model} is neither a folder nor a public model on Hugging Face: {cure}") from error
    except Exception as error:  # its HTTP client's errors are no OSErrors
        raise BitintentError(f"cannot fetch {model} from Hugging Face. Go online, or {cure}") from error
    raise BitintentError(f"{model} on Hugging Face has no {' or '.join(names)}: {cure}")
