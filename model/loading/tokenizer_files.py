"""A published tokenizer's files, read to give the ids that transformers gives.

The older files are first put into the form of tokenizer.json, which the library runs.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers, processors

from headscope.model.config import Config
from headscope.model.errors import InputError, one_line
from headscope.model.loading.chat_files import TEMPLATE_FILE, read_chat_template
from headscope.model.loading.files import DamagedFileError, Settings, read_json, roles
from headscope.model.tokens.published import (
    BytePieces,
    MarkedPieces,
    PublishedTokenizer,
    WordPieces,
)
from headscope.model.tokens.tokenizer import WORD_START, Role

WHOLE, ADDED = "tokenizer.json", "added_tokens.json"
VOCABULARIES = ((WHOLE,), ("vocab.txt",), ("vocab.json", "merges.txt"))  # by preference
TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", ADDED, TEMPLATE_FILE)

_NAMES = ("unk", "pad", "bos", "eos", "cls", "sep", "mask")
# The classes of transformers that we follow, with the special tokens that each assumes.
_ROBERTA = dict(zip(_NAMES, "<unk> <pad> <s> </s> <s> </s> <mask>".split(), strict=True))
_CLASSES = {
    "Bert": {name: f"[{name.upper()}]" for name in ("unk", "pad", "cls", "sep", "mask")},
    "Roberta": _ROBERTA,
    "XLMRoberta": _ROBERTA,
    "GPT2": dict.fromkeys(["unk", "bos", "eos"], "<|endoftext|>"),
    "Qwen2": dict.fromkeys(["unk", "pad", "eos"], "<|endoftext|>"),
    "Llama": {"unk": "<unk>", "bos": "<s>", "eos": "</s>"},
}
_LIKE_BERT = ("DistilBert", "Electra", "MobileBert")
_QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_KOREAN = "철수는 오늘 학교에서 친구를 만났다"


def read_tokenizer(
    folder: Path, settings: Settings, config: Config, usual_class: str, name: str
) -> PublishedTokenizer:
    about = _about(folder)
    stated = about.get("tokenizer_class") or settings.get("tokenizer_class") or usual_class
    kind = stated.removesuffix("Fast").removesuffix("Tokenizer")
    if settings["model_type"] == "qwen2":  # as in transformers: many of these name the wrong class
        kind = usual_class
    kind = "Bert" if kind in _LIKE_BERT else kind
    named = {key: about.get(f"{key}_token") or _CLASSES.get(kind, {}).get(key) for key in _NAMES}
    special = {key: _entry(token)["content"] for key, token in named.items() if token}

    if is_whole := (folder / WHOLE).is_file():
        document = read_json(folder / WHOLE)
    elif kind == "Bert" and (folder / "vocab.txt").is_file():
        document = _word_pieces(folder / "vocab.txt", special["unk"], config.vocabulary_size)
    elif kind in ("GPT2", "Roberta", "Qwen2") and (folder / "vocab.json").is_file():
        document = _byte_pairs(folder)
    elif kind in _CLASSES:
        raise InputError("incomplete", name=name, file=WHOLE)
    else:  # such as one that cuts Japanese with MeCab first
        raise InputError("setting", name=name, key="tokenizer_class", value=stated)

    with library_faults():
        model = document["model"]
        # Tokens are sometimes added for training, with no row in the weights. Those stay text.
        fitting = [x for x in document.get("added_tokens", []) if x["id"] < config.vocabulary_size]
        library = opened(document | {"added_tokens": fitting})
        _add_tokens(library, folder, about, [*filter(None, named.values())], config)
        _follow_class(library, kind, about, special, document, is_whole)
        if max(library.get_vocab().values()) >= config.vocabulary_size:
            raise ValueError("it has tokens that the weights lack")

        blank = special.get("mask", "") if config.encoder else ""
        added = library.get_added_tokens_decoder()
        known: dict[int, Role] = {n: "marker" for n, token in added.items() if token.special}
        unknown = model.get("unk_id", library.token_to_id(model.get("unk_token") or ""))
        if unknown is not None:
            known[unknown] = "unknown"
        if config.decoder:
            known |= {n: role for n, role in roles(config).items() if role == "end" or n in known}
        elif (blank_id := library.token_to_id(blank)) in added:
            known[blank_id] = "blank"
        else:
            blank = ""
        template = None if config.encoder else read_chat_template(folder, about, special)
        tokenizer = _spelling(library)(library, known, blank, config.design.segments > 1, template)
        _try_out(tokenizer, config)
    return tokenizer


def language_of(tokenizer: PublishedTokenizer) -> str:
    """Taken for English, unless it has pieces for Korean's common syllables."""
    tokens = tokenizer.encode(_KOREAN, framed=False)
    is_known = all(token.role != "unknown" for token in tokens)
    return "" if is_known and 0 < len(tokens) <= len(_KOREAN) else "en"


def opened(document: Settings) -> tokenizers.Tokenizer:
    """Less what a training run left in it: padding, truncation and merges skipped by chance."""
    model = {key: value for key, value in document["model"].items() if key != "dropout"}
    plain = document | {"model": model, "padding": None, "truncation": None}
    return tokenizers.Tokenizer.from_str(json.dumps(plain))


@contextmanager
def library_faults() -> Iterator[None]:
    """The library raises bare Exceptions, and for a panic something that is not even that."""
    try:
        yield
    except (InputError, DamagedFileError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise ValueError(f"its tokenizer cannot be used: {one_line(error)}") from error


def _about(folder: Path) -> Settings:
    own, older = (
        read_json(f) if (f := folder / n).is_file() else {} for n in TOKENIZER_SETTINGS[:2]
    )
    return own if "added_tokens_decoder" in own else own | older


def _lines(file: Path) -> list[str]:
    """Not `splitlines`, which also cuts at characters that a piece may hold."""
    try:
        return file.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    except UnicodeDecodeError as error:
        raise DamagedFileError(file) from error


def _word_pieces(file: Path, unknown: str, size: int) -> Settings:
    if len(pieces := _lines(file)) < size / 2:
        raise ValueError(f"{file.name} is cut short, or belongs to another model")
    model = {
        "type": "WordPiece",
        "vocab": {piece.rstrip(): number for number, piece in enumerate(pieces)},
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    return {"model": model, "pre_tokenizer": {"type": "BertPreTokenizer"}}


def _byte_pairs(folder: Path) -> Settings:
    vocabulary, lines = read_json(folder / "vocab.json"), _lines(folder / "merges.txt")
    merges = [line for line in lines if line and not line.startswith("#version")]
    if len(merges) < len(vocabulary) / 2 - 256:  # each piece but the bytes comes from a merge
        raise ValueError("merges.txt is cut short, or belongs to another model")
    cutting = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": vocabulary, "merges": merges}
    return {"model": model, "pre_tokenizer": cutting}


def _entry(token: Any) -> Settings:
    """A special token is stored as its text, or with flags such as whether it takes a space."""
    return {"special": True} | (token if isinstance(token, dict) else {"content": token})


def _add_tokens(
    library: tokenizers.Tokenizer, folder: Path, about: Settings, named: list[Any], config: Config
) -> None:
    """Those that are looked for in the text before it is cut."""
    for key in ("additional_special_tokens", "extra_special_tokens"):
        more = about.get(key, [])
        named = [*named, *(more.values() if isinstance(more, dict) else more)]
    special = {entry["content"]: entry for entry in map(_entry, named)}
    present = {token.content for token in library.get_added_tokens_decoder().values()}
    listed = {int(number): entry for number, entry in about.get("added_tokens_decoder", {}).items()}
    if not listed and (folder / ADDED).is_file():
        older = read_json(folder / ADDED).items()
        listed = {n: {"content": x, "special": x in special} for x, n in older if x not in present}
    present |= {entry["content"] for entry in listed.values()}
    entries = [listed[number] for number in sorted(listed) if number < config.vocabulary_size]
    known = (content for content in special if library.token_to_id(content) is not None)
    entries += [special[content] for content in known if content not in present]
    for entry in entries:
        flags = {flag: entry[flag] for flag in _FLAGS if flag in entry}
        library.add_tokens([tokenizers.AddedToken(entry["content"], **flags)])
    library.encode_special_tokens = bool(about.get("split_special_tokens"))


def _follow_class(
    library: tokenizers.Tokenizer,
    kind: str,
    about: Settings,
    special: dict[str, str],
    document: Settings,
    is_whole: bool,
) -> None:
    """What transformers takes from tokenizer_config.json, whatever tokenizer.json says.

    Unlike it, we leave alone a tokenizer.json that is not of its class's sort at all.
    """
    cutting, spaced = library.pre_tokenizer, about.get("add_prefix_space")

    def pair(key: str) -> tuple[str, int]:
        if (number := library.token_to_id(special[key])) is None:
            raise ValueError(f"it lacks {special[key]}")
        return special[key], number

    if kind == "Bert" and isinstance(library.model, tokenizers.models.WordPiece):
        library.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=bool(about.get("tokenize_chinese_chars", True)),
            strip_accents=about.get("strip_accents"),
            lowercase=bool(about.get("do_lower_case", True)),
        )
        library.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        library.post_processor = processors.BertProcessing(pair("sep"), pair("cls"))
    elif kind == "Qwen2" and isinstance(cutting, pre_tokenizers.ByteLevel):
        words = pre_tokenizers.Split(Regex(_QWEN_WORDS), "isolated")
        to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=bool(spaced), use_regex=False)
        library.normalizer = normalizers.NFC()
        library.pre_tokenizer = pre_tokenizers.Sequence([words, to_bytes])
    elif kind in ("GPT2", "Roberta") and isinstance(cutting, pre_tokenizers.ByteLevel):
        library.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=bool(spaced))
        if kind == "Roberta":
            library.post_processor = processors.RobertaProcessing(pair("sep"), pair("cls"), False)
    elif kind == "Llama" and document["model"].get("byte_fallback"):
        scheme = "never" if spaced is False else "always" if about.get("legacy") else "first"
        library.normalizer = None
        library.pre_tokenizer = pre_tokenizers.Metaspace(WORD_START, scheme, split=False)
    elif kind == "XLMRoberta" and isinstance(library.model, tokenizers.models.Unigram):
        marks = pre_tokenizers.Metaspace(WORD_START, "never" if spaced is False else "always")
        library.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), marks])
        library.post_processor = processors.RobertaProcessing(pair("eos"), pair("bos"), False)

    if not is_whole and library.post_processor is None:
        first, last = (
            [pair(key)] if about.get(f"add_{key}_token") and key in special else []
            for key in ("bos", "eos")
        )
        single = [piece for piece, _ in [*first, ("$A", 0), *last]]
        library.post_processor = processors.TemplateProcessing(single, None, [*first, *last])


def _spelling(library: tokenizers.Tokenizer) -> type[PublishedTokenizer]:
    """Told by what becomes of a space."""
    text = library.normalizer.normalize_str("a b") if library.normalizer else "a b"
    cut = str(library.pre_tokenizer.pre_tokenize_str(text)) if library.pre_tokenizer else text
    if "Ġ" in cut:
        return BytePieces
    return MarkedPieces if WORD_START in cut or " b" in cut else WordPieces


def _try_out(tokenizer: PublishedTokenizer, config: Config) -> None:
    """So that a fault shows on opening, and not at some sentence."""
    tokens = tokenizer.encode(f"A \U0010fffd {_KOREAN}", "b" if config.encoder else "")
    if any(token.id >= config.vocabulary_size for token in tokens):
        raise ValueError("it has tokens that the weights lack")
    if any(token.segment >= max(config.design.segments, 1) for token in tokens):
        raise ValueError("it has segments that the weights lack")
