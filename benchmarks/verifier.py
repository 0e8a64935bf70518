"""Learns the verifier's network as it is shipped: `python -m bitintent.benchmarks.verifier DATA CORPUS... OUTPUT`.

DATA is a folder of data sets, as `reproduce --data` takes it. A CORPUS has sentences on any topic.
"""

import sys
from pathlib import Path

from bitintent.training.verifier_network.building import build_verifier
from bitintent.training.verifier_network.products import Product, read_products

_HELD_OUT_EVERY = 6
# Each with the weight of its fair requests. CLINC150's training sentences paraphrase each other, so those that an
# episode holds back are easier than new ones would be.
_DATA_SETS = {"banking77": 1.0, "clinc150": 3.0}


def products(held_out: bool) -> list[Product]:
    """The model-written products that the network learns from, or those `held_out` to measure it."""
    found = read_products(Path(__file__).with_name("products"))
    return [product for number, product in enumerate(found) if (number % _HELD_OUT_EVERY == 0) == held_out]


def main(data: str, *corpora_and_output: str) -> None:
    *corpora, output = corpora_and_output
    data_sets = [(Path(data, name, "train.csv"), weight) for name, weight in _DATA_SETS.items()]
    tests = sorted(Path(data).glob("*/*test.csv"))
    build_verifier(products(False), output, data_sets=data_sets, strays=corpora, exclude=tests, progress=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
