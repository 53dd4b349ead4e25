"""What a Trace of weights alone tells its reader about how they were obtained."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# viz/text/notes.ko.toml has the same in Korean.
NOTES = {
    "read": "Read as layers × heads: {shape}. If an axis is something else, name them all, as in "
    'axes="batch head query key".',
    "found": "Found in one run, as layers × heads: {shape}.",
    "padding": "Padding was recognised and removed (positions: {count}). To say yourself which "
    "positions are padding, give {mask}=.",
    "unmasked": "The model gave padding up to {share:.0%} of a row's weight. Run it with its "
    "attention mask.",
    "no_values": "These weights were not seen to multiply any values. They are shown because each "
    "is a softmax of dot products.",
    "passed_over": "Left out: a softmax of dot products that was not seen to multiply any values, "
    "with the shape {shapes}.",
    "other_lengths": "Left out: attention over another number of positions ({lengths}).",
    "model_input": "The picture is the model's own input, which was cropped or changed from the "
    "image that you gave.",
    "too_large": "Left out, since it is too large for one output: {kind} attention. "
    'For its first head: headscope.from_attention(trace.weights("{kind}")[0, 0])',
}


@dataclass(frozen=True)
class Note:
    name: str  # a key of NOTES
    facts: Mapping[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return NOTES[self.name].format(**self.facts)
