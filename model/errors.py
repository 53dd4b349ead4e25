"""The errors that are meant for a person to read."""

from headscope.model.config import Side

# What the app can run into, by cause, so that it can say the same in the viewer's language.
REFUSALS = {
    "empty": "there is no text to translate",
    "too_long_source": "the source sentence is longer than the limit of {limit} tokens",
    "too_long_target": "the target sentence is longer than the limit of {limit} tokens",
    "encoding": "{name} is not UTF-8, UTF-16 or CP949 text; save it as UTF-8",
    "task": "{name} has no task {task}; its tasks are: {tasks}",
    "no_translator": "{name} does not translate; use `headscope generate` to continue a prompt "
    "or fill its blanks",
    "no_output": "{name} has no layer that predicts words, so it fills no blank; "
    "`headscope trace` gives its attention",
    "no_blank": "{name} fills blanks, and the text has none; type {blank} in place of a word",
    "no_chat": "{name} has no chat template; choose a chat model, such as "
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "broken_chat": "the chat template of {name} cannot be used ({detail}); check its "
    "chat_template.jinja or tokenizer_config.json, or choose another model",
    "too_long_chat": "with its chat template, the text is longer than the limit of {limit} tokens",
    "too_many_tokens": "{name} can write at most {limit} tokens after this prompt",
    "overflow": "without normalisation the vectors grow until, in layer {layer}, their numbers "
    "are too large to compute with; put the normalisation back",
    "no_model": "{name} is neither a folder, a bundled model ({bundled}) nor an id such as "
    "google-t5/t5-small; check the spelling",
    "incomplete": "{name} has no {file}; add that file, or choose another model",
    "unsupported": "{name} cannot be shown: its {key} is {value}; "
    "choose a Marian, T5, GPT-2, BERT, Llama or Qwen model, or see its attention in a notebook "
    "with headscope.capture",
    "setting": "{name} cannot be shown: its {key} is {value}, which Headscope does not implement; "
    "choose another model, or see its attention in a notebook with headscope.capture",
    "damaged": "{name} cannot be opened ({detail}); check its files, or choose another model",
    "damaged_download": "a downloaded file of {name} is damaged; delete the file {file}, "
    "then download the model again",
    "out_of_range": "{name} cannot be shown: its config.json gives {value} for {size}, and the "
    "limit is {least:,} to {most:,}; choose another model",
    "long_config": "{name} cannot be shown: its {file} is over the limit of {limit:g} MB",
    "old_torch": "torch {version} cannot open {file} safely; install torch 2.10 or newer, "
    "or choose a model that has model.safetensors",
    "vocabulary": "{name} cannot read its own source language: vocab.json has only {share:.0%} "
    "of the pieces in source.spm; choose another model",
    "too_large": "{name} needs {needed:.1f} GB of memory, and the limit is {limit:.1f} GB; "
    "choose a smaller model",
    "not_downloaded": "{name} is not on this computer; download it from the model menu",
    "offline": "{name} cannot be fetched, because the model hub cannot be reached; "
    "check the network, or use a bundled model",
    "offline_mode": "{name} cannot be fetched, because HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is "
    "set; unset it and start Headscope again, or use a bundled model",
    "cache": "{name} cannot be saved in {folder} ({detail}); set HF_HUB_CACHE to a folder that "
    "is writable and has room",
    "token_rejected": "{name} cannot be fetched, because your Hugging Face token is not valid; "
    "correct or unset HF_TOKEN, or run: hf auth logout",
    "refused": "the model hub refused to send {name} (HTTP {status}); "
    "check the proxy, try later, or copy the model into a folder",
    "missing": "the model hub has no public model {name}; check the spelling",
    "gated": "{name} is gated; accept its terms on the model hub, then run: hf auth login",
    "interrupted": "the download of {name} stopped ({detail}); check the network and try again",
}

# For a model that has no source and no target.
_WITH_ONE_STACK = {
    "empty": "there is no text to read",
    "too_long_source": "the text is longer than the limit of {limit} tokens",
    "too_long_target": "the two texts together are longer than the limit of {limit} tokens",
}


class InputError(ValueError):
    """Text, a file or a model that cannot be used. The message is one line naming the cause.

    `cause` is a key of REFUSALS, or the message itself where only the command line shows it.
    """

    def __init__(self, cause: str, **details: object) -> None:
        wording = REFUSALS | _WITH_ONE_STACK if details.pop("one_stack", False) else REFUSALS
        super().__init__(wording[cause].format(**details) if cause in wording else cause)
        self.cause = cause
        self.details = details


class OverflowInLayerError(InputError):
    """`lengths` are the mean lengths of the vectors that entered each layer, up to that one."""

    def __init__(self, side: Side, lengths: list[float]) -> None:
        super().__init__("overflow", layer=len(lengths))
        self.side, self.lengths = side, lengths


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:160] or type(error).__name__
