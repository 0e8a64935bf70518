"""Files of pretrained models, from a folder or by name from Hugging Face. Only names are ever sent.

A name may end in `@REVISION`. All of a model's files come from one commit, and what is cached is used as it is, so
that training repeats itself and works offline.
"""

import logging
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from bitintent.core.errors import BitintentError
from bitintent.core.extras import require

_TIMEOUT_SECONDS = 15
# The commits at which the models that bitintent names by default were measured.
_PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# Files that a commit lacks, so that the default teacher needs no request once it is cached.
_KNOWN_ABSENT = {_PINNED["Xenova/all-MiniLM-L6-v2"]: ("modules.json", "1_Pooling/config.json")}


class Missing(BitintentError):
    """The model exists, but has no such file."""


def fetch(model: str, *names: str, cure: str) -> Path:
    """The first of the files `names` that `model` has. `cure` tells the user what to do without it."""
    if Path(model).is_dir():
        found = next((path for name in names if (path := Path(model, name)).is_file()), None)
    else:
        found = _from_hub(model, names, cure)
    if not found:
        raise Missing(f"{model} has no {' or '.join(names)}: {cure}")
    return found


def split_revision(model: str) -> tuple[str, str]:
    """A model's folder or repository, and the revision to read: the one named, pinned or cached, or else `main`."""
    if Path(model).is_dir():
        return model, "main"
    require("onnx", f"fetching {model}", only="huggingface_hub")
    from huggingface_hub import constants

    repository, _, revision = model.partition("@")
    revision = revision or _PINNED.get(repository, "main")
    reference = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "refs", revision)
    return repository, reference.read_text().strip() if reference.is_file() else revision


def short_name(model: str | os.PathLike[str]) -> str:
    """A model's name without its folder or owner, which is safe to store in a file that will be shared."""
    return Path(model).resolve().name[:60]


def _from_hub(model: str, names: tuple[str, ...], cure: str) -> Path | None:
    require("onnx", f"fetching {model}", only="huggingface_hub")
    from huggingface_hub import errors, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        repository, revision = split_revision(model)
        for name in names:
            if isinstance(path := try_to_load_from_cache(repository, name, revision=revision), str):
                return Path(path)
        return _download_first(repository, revision, names)
    except errors.RevisionNotFoundError as error:
        raise BitintentError(f"Hugging Face has no such revision of {model}: {cure}") from error
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise BitintentError(f"{model} is neither a folder nor a public model on Hugging Face: {cure}") from error
    except Exception as error:  # its HTTP client's errors are not OSErrors
        raise BitintentError(f"cannot fetch {model} from Hugging Face. Go online, or {cure}") from error


def _download_first(repository: str, revision: str, names: tuple[str, ...]) -> Path | None:
    """None if the repository has none of the files. A file that is forbidden does not count as absent."""
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.file_download import REGEX_COMMIT_HASH

    forbidden = None
    for name in names:
        absence = Path(constants.HF_ASSETS_CACHE, "bitintent", "absent", revision, quote(name, safe=""))
        if name in _KNOWN_ABSENT.get(revision, ()) or absence.exists():
            continue
        try:
            # A download would retry for minutes where this fails at once.
            get_hf_file_metadata(hf_hub_url(repository, name, revision=revision), timeout=_TIMEOUT_SECONDS)
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            if error.response.status_code == 403:
                forbidden = error
            elif error.response.status_code != 404:
                raise
            elif REGEX_COMMIT_HASH.match(revision):
                with suppress(OSError):  # with a read-only cache, the next run asks again
                    absence.parent.mkdir(parents=True, exist_ok=True)
                    absence.touch()
        else:
            return Path(hf_hub_download(repository, name, revision=revision))
    if forbidden:
        raise forbidden
    return None
