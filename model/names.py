"""The other ways in which people name a model."""

import re

from headscope.model.bundled import local_folder

# The hub's oldest models, which tutorials still name without their publisher.
_PUBLISHERS = {
    r"gpt2(-medium|-large|-xl)?|roberta-(base|large)-openai-detector": "openai-community",
    r"bert-(base|large)-(cased|uncased|multilingual|chinese|german)[a-z-]*": "google-bert",
    r"distilgpt2|distilroberta-base|distilbert-base-[a-z0-9-]+": "distilbert",
    r"(xlm-)?roberta-(base|large)|roberta-large-mnli": "FacebookAI",
    r"t5-(small|base|large|3b|11b)": "google-t5",
}
# Only the main branch is ever downloaded, so an address that names another does not match.
_ADDRESS = re.compile(
    r"""(https?://)? (www\.)? (huggingface\.co|hf\.co) /
    (?!(datasets|spaces|docs|collections|papers|blog)/)
    (?P<id> [\w.-]+ (/[\w.-]+)?? )
    ( /(tree|blob|resolve|raw|commits)/main (/[^?#]*)? | /discussions (/\d+)? )? /? ([?#].*)?""",
    re.VERBOSE,
)


def full_name(name: str) -> str:
    """The hub id for `gpt2` or a pasted address. A folder of that name wins, as in transformers."""
    address = _ADDRESS.fullmatch(name.strip())
    full = with_publisher(address["id"] if address else name)
    return name if full == name or local_folder(name) else full


def with_publisher(name: str) -> str:
    for pattern, publisher in _PUBLISHERS.items():
        if re.fullmatch(pattern, name):
            return f"{publisher}/{name}"
    return name
