"""Words as points, alike ones together: `Meanings` in web/pictures/meaning.js."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from headscope.model.config import Side
from headscope.model.tokens.hangul import has_hangul
from headscope.model.tokens.tokenizer import WORD_START, AnyTokenizer, Token, Tokens
from headscope.viz.pages import packed
from headscope.viz.pages.controls import sides
from headscope.viz.pages.runner import is_full_size
from headscope.viz.pages.scene import Scene
from headscope.viz.text import Strings, read_table
from headscope.viz.text.labels import Label, labels

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel

_MOST_WORDS = 24  # of a sentence, whose neighbours are looked for
_FEWEST_LISTED = 100  # that a model must know, for the list to be of use


def meanings(scene: Scene) -> packed.Packed:
    trace, say = scene.trace, scene.say
    side: Side = "encoder" if scene.side is trace.encoder else "decoder"
    read = scene.side.tokens if trace.encoder else trace.typed  # a prompt, without what follows it
    tokens = tuple(token for token in read if not token.in_template)
    loaded = scene.runner.loaded(scene.request.model)
    tokenizer = loaded.source_tokenizer if side == "encoder" else loaded.target_tokenizer
    language = _language(loaded, side, tokens)
    listed = [] if is_full_size(loaded.model.config) else _listed_ids(tokenizer, language)
    among = listed if len(listed) >= _FEWEST_LISTED else None

    words = _words_of(tokens)
    spare = _spare(tokenizer, language) or (() if words else read[:1])
    drawn = scene.runner.word_map(scene.request, side, words, spare, among)

    names, ids = labels(tokens, say), [token.id for token in tokens]
    points = iter(drawn.points.tolist())

    def point(token: Token) -> dict[str, object]:
        is_own = token.id in ids
        label = _glossed(names[ids.index(token.id)] if is_own else _alone(token, say), say)
        return {**vars(label), "id": token.id, "is_own": is_own, "place": next(points)}

    return {
        "trace": packed.summary(scene),
        "decided_by": ["side"],
        "meanings": {
            "groups": [[*map(point, group)] for group in drawn.groups],
            "variance_kept": drawn.variance_kept,
            "listed": len(among) if among else None,
            "controls": sides(scene),
        },
    }


def _language(loaded: "TextModel", side: Side, tokens: Tokens) -> str:
    named = loaded.source_language if side == "encoder" else loaded.target_language
    return named or ("ko" if any(has_hangul(token.text) for token in tokens) else "en")


def _words_of(tokens: Tokens) -> Tokens:
    """Each once, with long ones first, which say more. Pieces only if there is no whole word."""

    def is_piece(at: int) -> bool:
        following = tokens[at + 1 : at + 2]
        goes_on = any(each.is_word and not each.starts_word for each in following)
        continues = at > 0 and tokens[at - 1].is_word and not tokens[at].starts_word
        return continues or (goes_on and not has_hangul(tokens[at].text))

    places = [at for at, x in enumerate(tokens) if x.role == "text" and x.is_word and not x.part]
    places = [at for at in places if not is_piece(at)] or places
    places.sort(key=lambda at: -len(tokens[at].text.encode()))
    return (*{tokens[at].id: tokens[at] for at in places}.values(),)[:_MOST_WORDS]


@cache
def _everyday(name: str) -> dict[str, str]:
    """From Korean to English."""
    entries = read_table("everyday_words.toml")[name].strip().replace("\n", ", ").split(", ")
    return dict(entry.split("=") for entry in entries)


def _in_language(name: str, language: str) -> list[str]:
    return {"ko": [*_everyday(name)], "en": [*_everyday(name).values()]}.get(language, [])


def _listed_ids(tokenizer: AnyTokenizer, language: str) -> list[int]:
    """Of the everyday words that are one token."""
    words = _in_language("words", language)
    pieces = {word[1:] if word.startswith("-") else WORD_START + word for word in words}
    return sorted(tokenizer.vocabulary[each] for each in pieces if each in tokenizer.vocabulary)


def _spare(tokenizer: AnyTokenizer, language: str) -> Tokens:
    words = [word.casefold() for word in _in_language("spare", language)]
    read = tokenizer.encode(" ".join(["a", *_in_language("spare", language)]))
    return tuple(x for x in read if x.role == "text" and not x.part and x.text.casefold() in words)


def _alone(token: Token, say: Strings) -> Label:
    """As it would be labelled after another word."""
    return labels((Token(token.id, "a"), token), say)[1]


def _glossed(label: Label, say: Strings) -> Label:
    """A listed word's meaning takes the place of its romanisation, but not of another gloss."""
    has_gloss = label.note and not label.note.startswith("/")
    if say.language == "ko" or has_gloss:
        return label
    return replace(label, note=_everyday("words").get(label.text, label.note))
