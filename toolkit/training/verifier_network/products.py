"""Small products with near misses, as the files in `benchmarks/products` hold them.

A line in brackets opens a section of sentences: `[train INTENT]`, `[plain INTENT]` for fair requests, or a kind of
near miss, such as `[negated]`, which should get no intent.
"""

from pathlib import Path
from typing import NamedTuple

from bitintent.core.errors import BitintentError
from bitintent.core.files import StrPath

PLAIN = "plain"


class Case(NamedTuple):
    text: str
    intent: str  # "" if none is right
    kind: str


class Product(NamedTuple):
    name: str
    examples: list[tuple[str, str]]
    cases: list[Case]


def read_products(folder: StrPath) -> list[Product]:
    products = [_read_product(path) for path in sorted(Path(folder).glob("*.txt"))]
    if not products:
        raise BitintentError(f"{folder} holds no products, which are .txt files")
    return products


def _read_product(path: Path) -> Product:
    product = Product(path.stem, [], [])
    kind = intent = ""
    for line in filter(None, path.read_text("utf-8").splitlines()):
        if line.startswith("["):
            kind, _, intent = line.strip("[]").partition(" ")
        elif kind == "train":
            product.examples.append((line, intent))
        else:
            product.cases.append(Case(line, intent, kind))
    return product
