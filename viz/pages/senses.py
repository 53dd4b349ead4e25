"""One word in several sentences, as points that part: `Senses` in web/pictures/senses.js."""

import numpy as np

from headscope.model.analysis.flow import stages
from headscope.model.analysis.projection import directions, parting
from headscope.model.bundled import AUTO
from headscope.viz.pages import context, packed
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Panel
from headscope.viz.text.examples import presets
from headscope.viz.text.labels import labels


def senses(scene: Scene) -> packed.Packed:
    """Until other sentences are typed, it shows an example in place of the sentence."""
    is_example = not scene.view.others.strip()
    changes = _example(scene)
    shown = scene.after(changes) if is_example else scene
    side, own = shown.trace.kinds[0], shown.trace.typed
    compared = context.occurrences(shown)
    others = compared.found or context.by_itself(shown, compared.at)
    found = [(shown.trace, compared.at), *others]

    vectors = np.stack([stages(run.stack(side), at) for run, at in found], axis=1)
    unit = directions(vectors)
    controls: list[Panel] = [context.others_box(scene)]
    if not is_example:
        controls = [context.token_choice(scene, compared.at), *controls]
        controls += context.example_button(scene)
    elif not scene.view.step:
        controls.append(Button(scene.say("senses.edit"), changes))
    return {
        "trace": packed.summary(scene),
        "decided_by": ["kind", "query"],
        "example": changes if is_example else {},
        "senses": {
            "model": shown.model,
            "word": labels(own, scene.say)[compared.at].text,
            "sentences": [context.around(run.typed, at) for run, at in found],
            "places": parting(vectors).tolist(),
            "cosines": (unit * unit[:, :1]).sum(-1).tolist(),
            "is_one_token": len({run.typed[at].id for run, at in found}) == 1,
            "adds_positions": bool(shown.trace.stack(side).positions.any()),
            "is_example": is_example,
            "notes": compared.notes,
            "controls": controls,
        },
    }


def _example(scene: Scene) -> dict[str, object]:
    """A translator that was chosen stays, and gets the example in a language that it reads."""
    model = scene.view.model
    if model == AUTO or scene.trace.config.purpose != "translate":
        return context.example(scene)
    reads_korean = scene.runner.loaded(model).source_language == "ko"
    return presets("ko" if reads_korean else "en")["context"] | {"model": model}
