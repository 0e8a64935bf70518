"""The constants that the kernel, the TFLite graph and the model file agree on. See docs/format.md.

Saved models depend on every one of them.
"""

# A fold table maps a code point to an entry, `value << KIND_BITS | kind`, through pages.
PAGE_BITS = 6
PAGE = 1 << PAGE_BITS
RELATIVE = 0x8000  # set on a page whose values count from its first code point, so that such pages share a block
KIND_BITS = 2
SYMBOL = 0  # the value is the next symbol: 0 separates, positive is a letter, negative is a word by itself
MARK = 1  # the value is added to the last symbol
PAIR = 2  # the value is two letters, such as ss for ß
PAIR_BITS = 14
SOLO = -(1 << 28)  # added to a code point to make its symbol negative
MAX_MARK = 1 << 18  # small enough that a text full of marks cannot overflow an int32

# Hashes are below 2**31, and a hash of 0 stands for no feature.
MASK = PRIME = (1 << 31) - 1
TRIGRAM_KEYS = (0x2F0B4C47, 0x5BD1E995, 0x68E31DA5)  # left, middle, right
BIGRAM_KEYS = (0x1B873593, 0x3C6EF373)  # first, second

BLOCK_BITS = 128  # a row is a whole number of blocks
MAX_DIM = 1024  # keeps every score below 2**24, where float32 is exact
MAX_ROWS = 1 << 16
MAX_WEIGHT = 15
MAX_BYTES = 4096
FEATURE_ROOM = 3 * MAX_BYTES + 32  # a byte gives at most a trigram, a word and a bigram; vectors overrun
PEAK = 127 << 16  # the bundle is scaled to int8 as (sum * (PEAK // largest sum)) >> 16
