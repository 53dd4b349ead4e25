"""Whether viz/web/model/tokenizer.js can stand in for a model's tokenizer, and what it needs."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from google.protobuf import empty_pb2, unknown_fields  # type: ignore[import-untyped]

from headscope.model.tokens.tokenizer import END, START, Tokenizer

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel

# Field numbers of sentencepiece_model.proto. A field that is left out has the value given here.
_PIECES, _TRAINER, _NORMALISER, _PIECE_TYPE = 1, 2, 3, 3
_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_SETTINGS: dict[int, dict[int, object]] = {
    _TRAINER: {3: 1, 24: 0, 35: 0},  # unigram; a space starts a piece; no fallback to bytes
    _NORMALISER: {2: b"", 3: 1, 4: 1, 5: 1},  # no rules; spaces are added, merged and marked
}


def has_our_tokenizer(translator: "TextModel") -> bool:
    """One for both sides, with the settings that model/training/vocabulary.py trains."""
    source, target = translator.source_tokenizer, translator.target_tokenizer
    if not (isinstance(source, Tokenizer) and isinstance(target, Tokenizer)):
        return False
    config, vocabulary = translator.model.config, source.vocabulary
    proto = source.sentencepiece.serialized_model_proto()
    if proto != target.sentencepiece.serialized_model_proto() or vocabulary != target.vocabulary:
        return False
    return (
        not translator.tasks
        and _has_our_settings(proto)
        and sorted(vocabulary.values()) == list(range(config.vocabulary_size))
        and piece_scores(source).keys() <= vocabulary.keys()
        and (vocabulary[END], vocabulary.get(START)) == (config.end_id, config.start_id)
    )


@lru_cache(maxsize=8)
def _has_our_settings(proto: bytes) -> bool:
    fields = _fields(proto)
    types = {dict(_fields(data)).get(_PIECE_TYPE, _NORMAL) for at, data in fields if at == _PIECES}
    stated = {part: dict(_fields(dict(fields).get(part, b""))) for part in _SETTINGS}
    return types <= {_NORMAL, _UNKNOWN, _CONTROL} and all(
        stated[part].get(number, usual) == usual
        for part, settings in _SETTINGS.items()
        for number, usual in settings.items()
    )


def _fields(message: bytes) -> list[tuple[int, Any]]:
    """By number: SentencePiece's own declaration refuses an older protobuf."""
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [(field.field_number, field.data) for field in fields]


def piece_scores(tokenizer: Tokenizer) -> dict[str, float]:
    """Of the pieces that text can be cut into."""
    pieces = tokenizer.sentencepiece
    return {
        pieces.id_to_piece(number): pieces.get_score(number)
        for number in range(len(pieces))
        if not (pieces.is_control(number) or pieces.is_unknown(number))
    }
