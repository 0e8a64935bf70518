"""How a pretrained encoder makes one vector of its tokens' vectors."""

import json

from bitintent.core.hub import Missing, fetch


def find_pooling(name: str, cure: str) -> str:
    try:
        return pooling_of(fetch(name, "1_Pooling/config.json", cure=cure).read_bytes())
    except Missing:
        return "mean"


def pooling_of(config: bytes) -> str:
    """From the note on pooling that sentence-transformers keeps beside a model."""
    return "first" if json.loads(config).get("pooling_mode_cls_token") else "mean"
