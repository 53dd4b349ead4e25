"""Any tokenizer's strings as Tokens, which know where words begin."""

import re
from contextlib import suppress
from typing import Any

from headscope.model.errors import InputError
from headscope.model.from_attention.arrays import Batch
from headscope.model.tokens.bytewise import byte_level, labelled, with_byte_fallback
from headscope.model.tokens.tokenizer import WORD_START, Token, Tokens

SPECIAL = re.compile(r"\[(CLS|SEP|PAD)\]|</?(s|pad|bos|eos|sos|cls|sep)>|<\|.+\|>", re.IGNORECASE)
FROM_IDS = "use tokenizer.convert_ids_to_tokens(input_ids[0])"
_WHOLE_WORD = re.compile(r"\[(MASK|UNK)\]|<(mask|unk)>")
_WORD_END, _GOES_ON = "</w>", "@@"


def pieces_of(given: Any, name: str, batch: Batch) -> list[str] | None:
    """One sentence's, from those of one or of the whole batch."""
    if given is None:
        return None
    if isinstance(given, str):
        raise InputError(f"{name} is one string; pass a list with a string for each position")
    if callable(given):
        raise InputError(f"{name} is a function; call it, as in inputs.tokens()")
    pieces = [*given]
    if pieces and all(isinstance(each, list | tuple) for each in pieces):
        pieces = [*batch.pick(pieces, name)]
    if not all(isinstance(piece, str) for piece in pieces):
        raise InputError(f"{name} must be a list of strings; {FROM_IDS}")
    return pieces


def tokens_of(pieces: list[str]) -> Tokens:
    ids = [*map(pieces.index, pieces)]  # so that a repeated token is known as such
    tokens = labelled(ids, _spellings(pieces))
    return tuple(
        Token(token.id, piece, "marker") if SPECIAL.fullmatch(piece) else token
        for token, piece in zip(tokens, pieces, strict=True)
    )


def _spellings(pieces: list[str]) -> list[bytes]:
    """What each adds to the text, by whichever sign its tokenizer has for a space."""
    pieces = [piece.encode(errors="replace").decode() for piece in pieces]
    whole = "".join(pieces)
    is_bytewise = "Ġ" in whole or "Ċ" in whole
    with suppress(UnicodeDecodeError):  # one word has no space, but its bytes still spell it
        is_bytewise |= b"".join(map(byte_level, pieces)).decode() != whole
    if any(_ends_in(piece, _WORD_END) for piece in pieces):
        return _marked_at_the_end(pieces, _WORD_END, is_bytewise)
    if is_bytewise or WORD_START in whole or any(piece.startswith(" ") for piece in pieces):
        spaced = [b" " if _WHOLE_WORD.fullmatch(piece) else b"" for piece in pieces]
        spell = byte_level if is_bytewise else with_byte_fallback
        return [space + spell(piece) for space, piece in zip(spaced, pieces, strict=True)]
    if any(_ends_in(piece, _GOES_ON) for piece in pieces):
        return _marked_at_the_end(pieces, _GOES_ON, is_bytewise)
    return [(x[2:] if x.startswith("##") and x[2:] else f" {x}").encode() for x in pieces]


def _ends_in(piece: str, mark: str) -> bool:
    return piece.endswith(mark) and piece != mark


def _marked_at_the_end(pieces: list[str], mark: str, is_bytewise: bool) -> list[bytes]:
    """`</w>` ends a word, and `@@` says that the word goes on."""
    spellings, starts_word = [], True
    for piece in pieces:
        is_marked = _ends_in(piece, mark) or piece == _WORD_END
        text = piece.removesuffix(mark) if is_marked else piece
        space = b" " if starts_word else b""
        spellings.append(space + (byte_level(text) if is_bytewise else text.encode()))
        stands_alone = bool(SPECIAL.fullmatch(piece) or _WHOLE_WORD.fullmatch(piece))
        starts_word = stands_alone or is_marked == (mark == _WORD_END)
    return spellings
