"""A text that only an induction head can predict (Olsson et al., 2022): random words, twice."""

import random

from headscope.model.text_model import TextModel
from headscope.model.trace import Trace

_LENGTH = 20
_COMMON = 10_000  # most vocabularies list their common tokens first


def repeated_words(loaded: TextModel) -> Trace:
    config = loaded.model.config
    frame = loaded.read("a", "free" if "free" in loaded.tasks else "")
    opening = tuple(token for token in frame[:1] if token.is_special)
    closing = tuple(token for token in frame[-1:] if token.is_special)
    start = loaded.written([config.start_id]) if config.purpose == "translate" else opening

    drawn = []
    for tokenizer in (loaded.source_tokenizer, loaded.target_tokenizer):
        common = map(tokenizer.token, sorted(tokenizer.vocabulary.values())[:_COMMON])
        words = [each for each in common if each.text.isalpha() and each.role == "text"]
        count = min(_LENGTH, len(words), (config.max_positions - 2) // 2)
        drawn.append(2 * tuple(random.Random(0).sample(words, count)))
    source = opening + drawn[0] + closing if config.encoder else ()
    return loaded.trace(source, start + drawn[1] + drawn[1][:1] if config.decoder else ())
