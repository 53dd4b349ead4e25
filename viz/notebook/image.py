"""A vision Transformer's weights and picture: `Body` in web/hosts/notebook/patches.js."""

import base64
import io

from PIL import Image

from headscope.viz.pages.attention import packed_shares
from headscope.viz.pages.scene import Scene

PARAMETERS = {"kind", "layer", "head", "query", "language"}  # any other asks for the heatmap


def body_of(scene: Scene) -> dict[str, object]:
    trace, view, patches = scene.trace, scene.view, scene.trace.patches
    assert patches
    layers = trace.attention("encoder")
    file = io.BytesIO()
    Image.fromarray(patches.pixels).save(file, "JPEG", quality=90, subsampling=0)
    middle = patches.first + patches.rows // 2 * patches.columns + patches.columns // 2
    return {
        "image": f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}",
        "shape": patches.pixels.shape[1] / patches.pixels.shape[0],
        "rows": patches.rows,
        "columns": patches.columns,
        "first": patches.first,
        "names": [token.text for token in trace.source],
        "layers": [packed_shares(each.weights) for each in layers],
        "open": {
            "layer": view.layer or (len(layers) + 1) // 2,
            "head": "mean" if view.head == "best" else view.head,
            "query": middle if view.query is None else view.query,
        },
        "text": scene.say.table["image"],
    }
