"""The constants that the kernel, the TFLite graph and the model file agree on. See docs/format.md.

Saved models depend on every one of them.
"""

# Words and trigrams are hashed as in `text.words`. A hash of 0 stands for no feature.
PRIME = (1 << 31) - 1
BIGRAM_KEYS = (0x1B873593, 0x3C6EF373)  # first, second

# A feature's bucket is its hash modulo their odd count. It has the row of the first entry there that holds its tag.
WAYS = 8  # entries in a bucket
TAG_BITS = 12  # the hash's lowest
WEIGHT_BITS = 4  # an entry is `tag << WEIGHT_BITS | weight`, and a weight of 0 marks it empty
MAX_WEIGHT = (1 << WEIGHT_BITS) - 1
MAX_BUCKETS = 1 << 15
PEAK = 127 << 16  # the bundle is scaled to int8 as (sum * (PEAK // largest sum)) >> 16
