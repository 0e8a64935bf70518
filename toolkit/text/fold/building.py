"""Builds the fold table, which tells a model what each code point is: case, marks, separators and words.

The table is saved with the model, so answers never depend on a runtime's version of Unicode.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from bitintent.core.modelfile import Tensor
from bitintent.text.fold.spelling import Spelling, without_accents
from bitintent.text.fold.table import (
    KIND_BITS,
    MARK,
    MAX_MARK,
    PAGE,
    PAIR,
    PAIR_BITS,
    RELATIVE,
    SOLO,
    SYMBOL,
    FoldTable,
)

SEPARATOR = SYMBOL
IGNORED = MARK
_USUAL = Spelling()

# A script is the first word of its characters' names. In these, each character is a word, since spaces
# are absent or, in Korean, bind several morphemes.
_UNSPACED = frozenset(
    "BALINESE BOPOMOFO CJK HANGUL HIRAGANA IDEOGRAPHIC JAVANESE KATAKANA KHMER LAO MYANMAR NEW TAI THAI YI".split()
)
_SHARED = frozenset({"", "COMBINING", "DIGIT", "LATIN"})
# Latin with its accents, Vietnamese, invisible characters, currencies, voicing marks, ligatures, full width.
_COMMON = (
    (0, 0x36F),
    (0x1E00, 0x1EFF),
    (0x2000, 0x20BF),
    (0x3099, 0x309A),
    (0xFB00, 0xFB06),
    (0xFE00, 0xFE0F),
    (0xFEFF, 0xFF5A),
)
_LEAST = ((0, 0xFF), (0x300, 0x33F), (0x2000, 0x203F))
_APOSTROPHES = "'’‘ʼ`´ʹ"  # typed in many ways or not at all
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_EMOJI = range(0x1F000, 0x1FB00)  # with room for those newer than this Python
_LAST_LETTERS = 0x40000  # later planes hold no letters
_LAST_ACCENTED = 0x2000  # the end of Greek Extended
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its full-width form
_SYLLABLES = range(0xAC00, 0xD7A4)
# Hangul's letters are given values that add up to their syllable's code point (Unicode, section 3.12).
_LEADS = range(0x1100, 0x1113)
_VOWELS = range(0x1161, 0x1176)
_TAILS = range(0x11A8, 0x11C3)


def build_fold_table(
    texts: Iterable[str],
    max_bytes: int,
    *,
    compact: bool = False,
    spelling: Spelling = _USUAL,
    start: FoldTable | None = None,
) -> FoldTable:
    """A table for common Latin and the scripts in `texts`. Other characters become separators.

    Args:
        texts: the sentences that the model learns.
        max_bytes: how much of a sentence it reads.
        compact: whether to leave out the less common Latin letters that `texts` lack.
        spelling: which accents and marks count.
        start: a table to extend. What it does not take for a separator stays as it is there.
    """
    characters = set("".join(texts) + " ")
    scripts = {_fold(character)[1] for character in characters} - _SHARED
    codes = [code for code in map(ord, characters) if code < _LAST_LETTERS]
    if "EMOJI" in scripts:
        codes.append(_EMOJI.start)
    # What scripts share, such as accents, is kept on the pages that are common or needed anyway.
    kept = {code // PAGE for code in codes}
    for first, last in _LEAST if compact else _COMMON:
        kept.update(range(first // PAGE, last // PAGE + 1))
    rows = np.full(((max(codes) | 0xFFFF) // PAGE + 1, PAGE), SEPARATOR, np.int32)
    for number in range(len(rows)) if scripts else kept:
        page = _page(number)
        if number in kept or any(script in scripts for _, script in page):
            rows[number] = [entry if script in scripts or script in _SHARED else SEPARATOR for entry, script in page]
    _respell(rows.reshape(-1), spelling)
    if start:
        earlier = expand(start)
        rows = np.pad(rows, ((0, max(0, len(earlier) - len(rows))), (0, 0)))
        np.copyto(rows[: len(earlier)], earlier, where=earlier != SEPARATOR)
    # The last page is all separators, and stands for all that follows it.
    last_used = np.flatnonzero(rows.any(axis=1))[-1]
    rows = np.pad(rows[: last_used + 1], ((0, 1), (0, 0)))
    return FoldTable(*_share_blocks(rows), max_bytes)


def drops_accents(table: FoldTable) -> bool:
    """Whether `table` reads é as e."""
    entries = expand(table).ravel()
    return bool(entries[ord("é")] == entries[ord("e")])


def stands_alone(character: str) -> bool:
    """Whether a character is of a script in which each is read as a word."""
    return _fold(character)[1] in _UNSPACED


def _respell(entries: np.ndarray, spelling: Spelling) -> None:
    """Change `entries`, which has one for each code point, as `spelling` says."""
    if spelling.drops_accents:
        for code in np.flatnonzero(entries[:_LAST_ACCENTED]).tolist():
            plain = without_accents(chr(code))
            if plain != chr(code) and len(plain) <= 1:
                entries[code] = _fold(plain)[0] if plain else IGNORED
    for mark in spelling.symbols:
        plain = unicodedata.normalize("NFKC", mark)
        code = ord(plain if len(plain) == 1 else mark)
        forms = {ord(mark), code}
        if code < 0x80:
            forms.add(code + _FULL_WIDTH)
        for form in forms:
            if form < len(entries) and entries[form] == SEPARATOR:
                entries[form] = _entry(SYMBOL, SOLO + code)


@cache
def _page(number: int) -> list[tuple[int, str]]:
    return [_fold(chr(code)) for code in range(number * PAGE, (number + 1) * PAGE)]


def expand(table: FoldTable) -> np.ndarray:
    """Every code point's entry, as [page, PAGE]."""
    pages = table.pages.array().astype(np.int32)
    firsts = (pages >= RELATIVE) * np.arange(len(pages), dtype=np.int32) * PAGE << KIND_BITS
    return table.blocks.array()[pages & ~RELATIVE] + firsts[:, None]


def _share_blocks(rows: np.ndarray) -> tuple[Tensor, Tensor]:
    """Each page's block number, and the distinct blocks. A page of consecutive symbols is stored as RELATIVE."""
    is_relative = np.all(np.diff(rows) == 1 << KIND_BITS, axis=1) & (rows[:, 0] % (1 << KIND_BITS) == SYMBOL)
    firsts = np.arange(len(rows), dtype=np.int32) * PAGE << KIND_BITS
    stored = np.where(is_relative[:, None], rows - firsts[:, None], rows)
    blocks: dict[bytes, int] = {}
    pages = np.array([blocks.setdefault(block.tobytes(), len(blocks)) for block in stored], np.uint16)
    pages[is_relative] |= RELATIVE
    return Tensor.of(pages), Tensor("int32", (len(blocks), PAGE), b"".join(blocks))


def _fold(character: str) -> tuple[int, str]:
    """A character's entry, and its script, which is "" for what belongs to none."""
    code = ord(character)
    category = unicodedata.category(character)
    if category in ("Cn", "Co", "Cs") and code not in _EMOJI:
        return SEPARATOR, ""
    if code in _SYLLABLES:
        return _entry(SYMBOL, SOLO + code), "HANGUL"
    if character in _APOSTROPHES or _is_invisible(character, category):
        return IGNORED, ""
    if category[0] in "LMN":
        return _fold_letter(character, category)
    if category == "So" or code in _EMOJI:
        return _entry(SYMBOL, SOLO + code), "EMOJI"
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and (category == "Sc" or plain in "%+="):
        return _entry(SYMBOL, SOLO + ord(plain)), ""
    return SEPARATOR, ""


def _is_invisible(character: str, category: str) -> bool:
    """Joiners, direction marks, variation selectors, skin tones and Arabic's stretching stroke."""
    code = ord(character)
    if category == "Cf":
        return character != "\u200b"  # a zero-width space is a space
    return code in _SKIN_TONES or 0xFE00 <= code <= 0xFE0F or code == 0x640


def _fold_letter(character: str, category: str) -> tuple[int, str]:
    if category == "Nd":
        return _entry(SYMBOL, ord("0") + unicodedata.digit(character)), ""
    # Going through upper case joins σ with ς and ı with i. İ would otherwise keep its dot as a mark.
    parts = "i" if character == "İ" else unicodedata.normalize("NFKD", character)
    parts = unicodedata.normalize("NFKD", parts.lower().upper().casefold())
    entry = _join(parts)
    return (_part(character), _script(character)) if entry is None else (entry, _script(parts[0]))


def _join(parts: str) -> int | None:
    """The one entry that does what the entries of `parts` do in turn, if there is one."""
    if any(unicodedata.category(part)[0] not in "LMN" for part in parts):
        return None
    values, kinds = zip(*(divmod(_part(part), 1 << KIND_BITS) for part in parts), strict=True)
    if all(kind == MARK for kind in kinds[1:]):
        return _entry(kinds[0], sum(values))
    if kinds == (SYMBOL, SYMBOL) and all(0 < value < 1 << PAIR_BITS for value in values):
        return _entry(PAIR, values[0] << PAIR_BITS | values[1])
    return None


def _part(character: str) -> int:
    """The entry of a letter or mark that is already folded."""
    code = ord(character)
    if code in _LEADS:
        return _entry(SYMBOL, SOLO + _SYLLABLES.start + _LEADS.index(code) * len(_VOWELS) * (len(_TAILS) + 1))
    if code in _VOWELS:
        return _entry(MARK, _VOWELS.index(code) * (len(_TAILS) + 1))
    if code in _TAILS:
        return _entry(MARK, _TAILS.index(code) + 1)
    if unicodedata.category(character)[0] == "M":
        # Scattered, so that a letter and its marks seldom add up to another's, and small enough for three.
        return _entry(MARK, MAX_MARK // 8 + pow(code, 3, 49_139))
    return _entry(SYMBOL, SOLO + code if _script(character) in _UNSPACED else code)


def _script(character: str) -> str:
    return re.split("[ -]", unicodedata.name(character, "UNNAMED"), maxsplit=1)[0]


def _entry(kind: int, value: int) -> int:
    return value << KIND_BITS | kind
