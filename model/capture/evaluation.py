"""Running any callable as in evaluation, and putting everything back afterwards."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    thread = threading.get_ident()
    modes: dict[nn.Module, bool] = {}

    def evaluate(module: Any, _: object = None) -> None:
        """Sets the flag itself, since a model's own `eval` may do more, such as merge weights."""
        if isinstance(module, nn.Module) and module not in modes:
            if threading.get_ident() != thread:
                return
            for each in module.modules():
                modes.setdefault(each, each.training)
                each.training = False

    def restore_modes() -> None:
        for module, was_training in modes.items():
            module.training = was_training

    with ExitStack() as stack:
        stack.callback(restore_modes)
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        uses_gpus = torch.cuda.is_initialized()  # type: ignore[no-untyped-call]
        gpus = range(torch.cuda.device_count() if uses_gpus else 0)
        stack.enter_context(torch.random.fork_rng(gpus))
        stack.enter_context(torch.no_grad())
        # Compiled code hides its steps. Only a program that imported the compiler has any.
        if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        # A plain function does not say which modules it uses, so each is met as it is called.
        stack.enter_context(nn.modules.module.register_module_forward_pre_hook(evaluate))
        evaluate(getattr(model, "__self__", model))
        yield
