"""All that Python computes for one View: `Content` in web/page/compose.js, which lays it out."""

from typing import Any

from headscope.model.errors import OverflowInLayerError
from headscope.viz.pages import parts
from headscope.viz.pages.pictures import PICTURES, Picture, picture_for, pictures_of
from headscope.viz.pages.runner import Runner
from headscope.viz.pages.scene import BareScene, Scene, scene_of
from headscope.viz.text import Strings
from headscope.viz.view import View

Content = dict[str, Any]


def needs_model(view: View) -> bool:
    """Whether the View's page shows anything of its sentence or its model."""
    on_page = [each for each in PICTURES if each.page == view.page]
    return not on_page or any(each.needs_model for each in on_page)


def scene_for(view: View, runner: Runner, say: Strings) -> BareScene:
    """The sentence is only run for a picture that needs it, so it cannot fail any other."""
    bare = BareScene(view, runner, say)
    try:
        return scene_of(view, runner, say) if needs_model(view) else bare
    except OverflowInLayerError as overflow:
        if (view.page, view.experiment) != ("experiments", "parts"):
            raise
        return parts.overflowed(bare, overflow)


def content_of(scene: BareScene) -> Content:
    if isinstance(scene, parts.Overflowed):
        return content_of(scene.with_norm) | parts.until_the_overflow(scene)
    trace = scene.trace if isinstance(scene, Scene) else None
    picture = picture_for(scene.view, trace)
    if trace and not picture.needs_model:
        return content_of(BareScene(scene.view, scene.runner, scene.say, progress=scene.progress))
    content = {
        "view": scene.view.model_dump(),
        "picture": described(picture),
        "tabs": [described(each) for each in pictures_of(trace, picture.page)],
        "changes": scene.changes if isinstance(scene, Scene) else "",
    }
    return content | picture.compute(scene)


def described(picture: Picture) -> dict[str, object]:
    """`Picture` in compose.js."""
    return {
        "page": picture.page,
        "name": picture.name,
        "other_names": picture.other_names,
        "opens": picture.opens,
        "has_sentence": picture.has_sentence,
        "numbers": picture.numbers,
    }
