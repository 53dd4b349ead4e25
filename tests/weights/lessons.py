"""What the tests of the lessons share, besides the fixtures of conftest.py."""

import pytest

GPT, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
BOTH = pytest.mark.parametrize("language", ["en", "ko"])


def link(shown):
    """The row in focus, the key that it looks at most, and that weight."""
    place = shown.scene.place
    row = place.weights[place.query]
    return place.rows[place.query].text, place.columns[row.argmax()].text, row.max()


def first_choices(shown):
    at = max(shown.scene.view.query or 0, shown.trace.prompt_length - 1)
    return {token.text: share for token, share in shown.trace.predictions[at].candidates}
