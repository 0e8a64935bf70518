"""The constants that the kernel, the TFLite graph and the model file agree on. See docs/format.md.

Saved models depend on every one of them.
"""

# Hashes are below 2**31, and a hash of 0 stands for no feature.
MASK = PRIME = (1 << 31) - 1
TRIGRAM_KEYS = (0x2F0B4C47, 0x5BD1E995, 0x68E31DA5)  # left, middle, right
BIGRAM_KEYS = (0x1B873593, 0x3C6EF373)  # first, second

# A feature's bucket is its hash modulo their odd count. It has the row of the first entry there that holds its tag.
WAYS = 8  # entries in a bucket
TAG_BITS = 12  # the hash's lowest
WEIGHT_BITS = 4  # an entry is `tag << WEIGHT_BITS | weight`, and a weight of 0 marks it empty
MAX_WEIGHT = (1 << WEIGHT_BITS) - 1
MAX_BUCKETS = 1 << 15
PEAK = 127 << 16  # the bundle is scaled to int8 as (sum * (PEAK // largest sum)) >> 16
