"""Text in, Trace out."""

from dataclasses import dataclass

import torch
from torch import Tensor

from model.decoding import greedy_decode, length_cap, next_token_logits
from model.errors import EmptyTextError, TooLongError
from model.text import clean_text
from model.tokenizer import Tokenizer
from model.trace import Prediction, Tokens, Trace, read_only, record_stack
from model.transformer import Transformer

MAX_TOKENS = 256  # a sentence's, counting its end token
_MAX_CHARACTERS = 16 * MAX_TOKENS  # no piece is longer than 16, so more needs no tokenizing
_CANDIDATES = 5


@dataclass(frozen=True)
class Translator:
    name: str
    model: Transformer
    source_tokenizer: Tokenizer
    target_tokenizer: Tokenizer
    source_language: str  # an ISO 639-1 code, or empty where the checkpoint does not say
    target_language: str
    longest_trained: int | None  # tokens in the longest training sentence, where that is known

    @torch.inference_mode()
    def translate(self, text: str) -> Tokens:
        """The greedy translation. It lacks the end token if it stopped at the length cap."""
        source = self._tokenize(text, self.source_tokenizer, "source")
        return self._write(self.model.encode(_batch(source)).output)

    @torch.inference_mode()
    def run(self, text: str, target: str | None = None) -> Trace:
        """Translate `text`, or read the `target` given for it, and keep every step."""
        source = self._tokenize(text, self.source_tokenizer, "source")
        target = clean_text(target or "")
        given = self._tokenize(target, self.target_tokenizer, "target") if target else None
        encoder = self.model.encode(_batch(source))
        predicted = given or self._write(encoder.output)

        # Thanks to the mask, one pass over the shifted target repeats every decoding step.
        shifted = (self.target_tokenizer.token(self.model.config.start_id), *predicted[:-1])
        decoder = self.model.decode(_batch(shifted), encoder.output)
        return Trace(
            model=self.name,
            encoder=record_stack(encoder, source, source),
            decoder=record_stack(decoder, shifted, source),
            predictions=self._predictions(decoder.output[0], predicted),
            position_table=read_only(self.model.position_table),
            target_given=given is not None,
        )

    def _tokenize(self, text: str, tokenizer: Tokenizer, side: str) -> Tokens:
        limit = min(MAX_TOKENS, self.model.config.max_positions)
        text = clean_text(text)
        if len(text) > _MAX_CHARACTERS or len(tokens := tokenizer.encode(text)) > limit:
            raise TooLongError(side, limit)
        if len(tokens) == 1:
            raise EmptyTextError
        return tokens

    def _write(self, memory: Tensor) -> Tokens:
        cap = min(MAX_TOKENS, length_cap(self.model, memory.size(1)))
        return tuple(map(self.target_tokenizer.token, greedy_decode(self.model, memory, cap)))

    def _predictions(self, decoder_output: Tensor, predicted: Tokens) -> tuple[Prediction, ...]:
        probabilities = torch.softmax(next_token_logits(self.model, decoder_output), dim=-1)
        predictions = []
        for token, row in zip(predicted, probabilities, strict=True):
            top = row.topk(_CANDIDATES)
            likeliest = map(self.target_tokenizer.token, top.indices.tolist())
            candidates = tuple(zip(likeliest, top.values.tolist(), strict=True))
            predictions.append(Prediction(token, float(row[token.id]), candidates))
        return tuple(predictions)


def _batch(tokens: Tokens) -> Tensor:
    return torch.tensor([[token.id for token in tokens]])
