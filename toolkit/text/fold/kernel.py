"""The first stage of every kernel. `export/text_graph.py` computes the same symbols."""

from numba.types import int32, intp, uint16

from bitintent.jit.intrinsics import Pointer, compiled, field, table
from bitintent.text.fold.table import KIND_BITS, MARK, PAGE, PAGE_BITS, PAIR, PAIR_BITS, RELATIVE, FoldField

_INVALID = 1 << 21


@compiled
def _decode(text: Pointer, start: int, size: int) -> int:
    """The code point whose lead byte is at `start`. A bad or cut sequence lies past every page."""
    lead = intp(text[start])
    following = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    if lead > 0xF4 or start + following >= size:
        return _INVALID
    code = lead & 0x3F >> following
    for index in range(start + 1, start + 1 + following):
        if text[index] & 0xC0 != 0x80:
            return _INVALID
        code = code << 6 | text[index] & 0x3F
    return code


@compiled
def cut(image: Pointer, size: int) -> int:
    """How many of a text's bytes the model reads."""
    return min(size, field(image, FoldField.MAX_BYTES))


@compiled
def fold(image: Pointer, text: Pointer, size: int, symbols: Pointer) -> int:
    """Write the text's symbols, at most `size + 1` of them, and give their count."""
    symbols[0] = 0  # takes any mark that opens the text
    return fold_part(image, text, 0, size, size, symbols, 0) + 1


@compiled
def fold_part(image: Pointer, text: Pointer, start: int, end: int, size: int, symbols: Pointer, last: int) -> int:
    """Go on from `symbols[last]` with the characters that begin from `start` to `end`. Gives the new last.

    That adds at most a symbol a byte, and one more if `end` cuts a character.
    """
    pages, blocks = table(image, FoldField.PAGES, uint16), table(image, FoldField.BLOCKS, int32)
    last_page = field(image, FoldField.PAGE_COUNT) - 1
    for index in range(start, end):
        if text[index] < 0x80:
            entry = intp(blocks[text[index]])
        elif text[index] < 0xC0:
            continue
        else:
            code = _decode(text, index, size)
            number = min(code >> PAGE_BITS, last_page)
            entry = intp(blocks[(pages[number] & ~RELATIVE) * PAGE + (code & PAGE - 1)])
            if pages[number] & RELATIVE:
                entry += number << PAGE_BITS + KIND_BITS
            if entry & (1 << KIND_BITS) - 1 == PAIR:
                last += 1
                symbols[last] = entry >> KIND_BITS + PAIR_BITS
                entry &= (1 << PAIR_BITS) - 1 << KIND_BITS
        if entry & MARK:
            symbols[last] += entry >> KIND_BITS
        else:
            last += 1
            symbols[last] = entry >> KIND_BITS
    return last
