"""Runs one maker in a process of its own, so that its time counts its imports and no library meets another.

Standard input is a pickle of the maker's name, its arguments and its options. The last line printed is the seconds.
"""

import pickle
import sys
import time
from pkgutil import resolve_name

from bitintent.core.errors import BitintentError


def main() -> None:
    maker, arguments, options = pickle.load(sys.stdin.buffer)
    began = time.perf_counter()
    try:
        resolve_name(maker)(*arguments, **options)
    except BitintentError as error:
        sys.exit(str(error))
    print(f"\n{time.perf_counter() - began}")


if __name__ == "__main__":
    main()
