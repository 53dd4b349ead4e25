"""A conversation as the one text that the model reads: `Chat` in web/pictures/chat.js."""

from headscope.model.tokens.tokenizer import Token
from headscope.viz.pages.packed import Packed, summary
from headscope.viz.pages.scene import Scene
from headscope.viz.text.labels import Label, labels, visible


def conversation(scene: Scene) -> Packed:
    trace = scene.trace
    tokens = trace.typed + trace.answer_tokens
    parts = ["template" if token.in_template else "question" for token in trace.typed]
    parts += ["answer"] * len(trace.answer)
    chat = {
        "tokens": [*map(_packed, tokens, labels(tokens, scene.say), parts)],
        "log_probabilities": [max(each.log_probability, -1e9) for each in trace.answer],
        "has_template": trace.is_chat,
        "has_ended": tokens[-1].role == "end",
    }
    return {"trace": summary(scene), "chat": chat}


def _packed(token: Token, label: Label, part: str) -> dict[str, object]:
    """A special token is written as the template writes it, not as [start] or [end]."""
    own = visible(token.spelling.strip(" "))
    return {
        "text": token.piece if token.is_special else label.text if token.part or not own else own,
        "adds": "" if token.is_special else token.spelling,
        "part": part,
    }
