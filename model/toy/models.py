"""The toy Transformer, and the older design that it is compared with. Both are of one size."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from headscope.model.ablation.untrained import untrained
from headscope.model.config import Config, StackConfig
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.toy.language import END, START, VOCABULARY
from headscope.model.trace import StackTrace
from headscope.model.transformer import Transformer

_STACK = StackConfig(layers=1, heads=2, d_k=24, d_ff=96)
CONFIG = Config(len(VOCABULARY), 48, _STACK, _STACK, END, START, max_positions=16)
RECURRENT_WIDTH = 60


@dataclass(frozen=True)
class Encoded:
    """All that the decoder is told of a batch of sources."""

    memory: Tensor
    padding: Tensor | None = None


class ToyTransformer(nn.Module):
    """It is trained and tested with the same `changes`."""

    def __init__(self, seed: int, changes: Interventions = UNCHANGED) -> None:
        super().__init__()
        self.transformer = untrained(Transformer(CONFIG), seed, by_column=False)
        self.changes = changes

    def encode(self, source: Tensor) -> Encoded:
        """One vector for every token."""
        padding = self.transformer.padding_mask(source)
        return Encoded(self.transformer.encode(source, padding, self.changes).output, padding)

    def decode(self, read: Tensor, source: Encoded) -> StackTrace[Tensor]:
        return self.transformer.decode(read, source.memory, source.padding, changes=self.changes)

    def logits(self, read: Tensor, source: Encoded) -> Tensor:
        return self.transformer.logits(self.decode(read, source).output)


class Recurrent(nn.Module):
    """An encoder-decoder from before attention, after Sutskever et al. (2014), with GRUs."""

    def __init__(self, seed: int, width: int = RECURRENT_WIDTH) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(VOCABULARY), width)
        self.encoder = nn.GRU(width, width, batch_first=True)
        self.decoder = nn.GRU(width, width, batch_first=True)
        self.output = nn.Linear(width, len(VOCABULARY))

        generator = torch.Generator().manual_seed(seed)
        for name, weights in self.named_parameters():
            if "bias" in name:
                nn.init.zeros_(weights)
            else:
                std = 1 if "embedding" in name else width**-0.5
                nn.init.normal_(weights, std=std, generator=generator)
            # Update gates that begin by keeping the state. Without them it would be a straw man.
            if "bias_hh" in name:
                nn.init.constant_(weights[width : 2 * width], 2)

    def encode(self, source: Tensor) -> Encoded:
        """One vector for the whole sentence: the state after its last token."""
        states, _ = self.encoder(self.embedding(source))
        last = (source != START).sum(1) - 1
        return Encoded(states[torch.arange(len(source)), last])

    def logits(self, read: Tensor, source: Encoded) -> Tensor:
        states, _ = self.decoder(self.embedding(read), source.memory[None])
        logits: Tensor = self.output(states)
        return logits


Model = ToyTransformer | Recurrent
