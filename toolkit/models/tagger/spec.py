"""The constants that the tagger's kernel, its training and the model file agree on. See docs/slots.md.

Saved models depend on every one of them.
"""

# The context network gives each word a state of WIDTH int8s, in which ONE stands for 1.0.
WIDTH = 128
ONE = 16
MAX_STATE = 127
MAX_WORDS = 128  # of a sentence, in which slots and further commands are sought

# A word's first state is the sum of its intent's vector, its own one-bit row and those of its first trigrams.
WORD_WEIGHT = 12
TRIGRAM_ROWS = 4096  # or a smaller power of two in a small model. A trigram's row is its hash modulo their count.
MAX_TRIGRAMS = 16
TRIGRAM_SHIFT = 4
TRIGRAM_WEIGHTS = (0, *(round(128 / count**0.5) for count in range(1, MAX_TRIGRAMS + 1)))  # by their count

# A block adds two one-bit layers' output to the states. The first layer sees a word, a neighbour on either side and
# the sentence's mean. A layer's inputs are integers within ±MAX_INPUT, in steps of 1 << INPUT_SHIFT of a state's.
DISTANCES = (1, 2, 1)  # to the neighbours, for each block
HIDDEN = 96
TAPS = 4  # the neighbour before, the word, the neighbour after, the mean
INPUT_SHIFT = 2
MAX_INPUT = 15
MEAN_SHIFT = 11  # the mean input, doubled, is sum * ((2 << MEAN_SHIFT) // count) >> MEAN_SHIFT
GAIN_SHIFT = 14  # a layer's output is (sum * gain + bias) >> GAIN_SHIFT

# A word's tag is OUTSIDE, 1 + 2 s where it opens slot s, or 2 + 2 s where it continues that slot.
OUTSIDE = 0
MAX_SLOTS = 255
MAX_INTENT_SLOTS = (WIDTH - 1) // 2
# The scores of a slot's transitions. The first two open it, and the last two close it after one word or several.
AFTER_OUTSIDE, AFTER_SLOT, SECOND_WORD, LATER_WORD, CLOSE_SHORT, CLOSE_LONG, TRANSITIONS = range(7)
POINT = 1024  # a score of 1.0, which is a factor of e in a tagging's odds
MAX_PHRASE = 8  # words in a listed value
BONUS_STEP = POINT // 16  # of the score that a known value adds to its words' tags

# What a slot holds. A value that cannot be read as that is given as its text.
KINDS = ("text", "number", "duration")
TEXT_SLOT, NUMBER_SLOT, DURATION_SLOT = range(3)
FREE = 4  # added to the kind of a slot whose examples seldom repeat a value

# The role of a phrase in the table of number words. Its amount is in thousandths, but for a multiplier's and a unit's.
(
    NUMERAL,  # forty
    MULTIPLIER,  # hundred
    FRACTION,  # the quarters in "three quarters"
    HALF_MORE,  # a half that is always added, such as Turkish buçuk
    UNIT,  # minutes, whose amount is in seconds
    AND,
    DECIMAL_POINT,
    MINUS,
    FILLER,  # of, percent
) = range(9)
THOUSAND = 1000
# Words that are numbers, and those that are units, each add a vector to their first states.
NUMBER_CLASS, UNIT_CLASS, CLASSES = range(3)
