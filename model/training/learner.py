"""Section 5: one step of learning."""

import re
from typing import Any

import torch
from torch import Tensor, nn

from headscope.model.config import Config
from headscope.model.layers import Stack
from headscope.model.sublayers import AddAndNorm
from headscope.model.training.batches import Batch
from headscope.model.training.hardware import UNSCORED, PooledDropout, cross_entropy, fastest_dtype
from headscope.model.training.muon import Muon
from headscope.model.training.recipe import Schedule
from headscope.model.transformer import Transformer

_NEVER = -10_000.0  # a logit that float16 can hold and that softmax makes exactly 0
_FUSED = torch.__version__ >= "2.4"  # compared as versions; a CPU has fused AdamW from then on


class Learner:
    """A model in training, with its optimisers."""

    def __init__(self, config: Config, schedule: Schedule, writable_ids: Tensor) -> None:
        """`writable_ids` are the tokens that a target can hold; only they are ever scored."""
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = fastest_dtype(self.device)
        self._schedule = schedule
        self.model = _initial_model(config, schedule).to(self.device)

        self._writable_ids = writable_ids.to(self.device)
        self.model.output_bias.fill_(_NEVER)[self._writable_ids] = 0
        self._class_of = torch.full((config.vocabulary_size,), UNSCORED, device=self.device)
        self._class_of[self._writable_ids] = torch.arange(len(writable_ids), device=self.device)

        embedding = self.model.embedding.weight
        matrices = [p for p in self.model.parameters() if p.dim() == 2 and p is not embedding]
        vectors = [p for p in self.model.parameters() if p.dim() == 1]
        groups: list[Any] = [{"params": [embedding]}, {"params": vectors, "weight_decay": 0.0}]
        rate, decay = schedule.embedding_rate, schedule.weight_decay
        self._optimisers: list[torch.optim.Optimizer] = [
            Muon(matrices, schedule.matrix_rate, decay, self._dtype),
            torch.optim.AdamW(groups, rate, (0.9, 0.98), weight_decay=decay / 2, fused=_FUSED),
        ]

    def learn(self, batch: Batch, step: int) -> float:
        """One step: predict every target token at once, and move the weights against the loss."""
        model = self.model.train()
        source, target = batch.source.to(self.device), batch.target.to(self.device)
        shifted = torch.cat([batch.start.to(self.device), target[:, :-1]], dim=1)
        padding = model.padding_mask(source)
        with torch.autocast(self.device.type, torch.bfloat16, self._dtype == torch.bfloat16):
            output = model.decode(shifted, model.encode(source, padding).output, padding).output
            classes = model.embedding.weight[self._writable_ids].to(self._dtype)
            # Section 5.4: a little of each answer's probability goes to all the other tokens.
            smoothing = self._schedule.label_smoothing
            loss = cross_entropy(output, classes, self._class_of[target], smoothing)

        model.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * self._rate_share(step)
            optimiser.step()
        return loss.item()

    def _rate_share(self, step: int) -> float:
        """Section 5.3's warm-up. Then it stays level, and ends by going straight down to zero."""
        schedule = self._schedule
        decaying = (schedule.steps - step) / (schedule.steps * schedule.decay_share)
        return min((step + 1) / schedule.warmup_steps, 1.0, decaying)

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "random": torch.get_rng_state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        # Release 0.1 wrote encoder.0 for encoder.layers.0.
        names = (re.sub(r"coder\.(?=\d)", "coder.layers.", name) for name in state["model"])
        self.model.load_state_dict(dict(zip(names, state["model"].values(), strict=True)))
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            for group in saved["param_groups"]:
                if "fused" in group:  # that was the choice of the torch that saved it
                    group["fused"] = _FUSED
            optimiser.load_state_dict(saved)
        torch.set_rng_state(state["random"])


def _initial_model(config: Config, schedule: Schedule) -> Transformer:
    model = Transformer(config)
    nn.init.normal_(model.embedding.weight, std=config.d_model**-0.5)
    largest_input = max(schedule.batch_tokens, config.max_positions) * config.d_model
    dropout = PooledDropout(schedule.dropout, largest_input)
    for name, module in list(model.named_modules()):
        if isinstance(module, AddAndNorm | Stack):
            module.dropout = dropout
        elif isinstance(module, nn.Linear):
            # Small at first where it feeds a residual sum, which keeps post-norm stable.
            gain = 0.5 if name.endswith(("w_o", "w_2")) else 0.8
            nn.init.xavier_uniform_(module.weight, gain)
            nn.init.zeros_(module.bias)
    return model
