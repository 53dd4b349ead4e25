"""Look inside a Transformer.

    import headscope
    trace = headscope.load("ko-en").run("비가 온다")
    headscope.show(trace, kind="encoder", layer=2, head=3)

Each name is imported when it is first used, so `import headscope` loads no torch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Interventions",
    "Trace",
    "capture",
    "figure",
    "from_attention",
    "load",
    "main",
    "show",
    "table",
]

# A wheel has model/, viz/ and checkpoints/ in this folder. A checkout has them beside it.
if not Path(__file__).with_name("model").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

_MODULES = {"InputError": "model.errors", "Interventions": "model.interventions"}
_MODULES |= {"Trace": "model.trace", "load": "model.loading", "main": "cli"}
_MODULES |= {"capture": "model.capture", "from_attention": "model.from_attention"}
_MODULES |= dict.fromkeys(["figure", "show", "table"], "viz.notebook.outputs")

if TYPE_CHECKING:
    from headscope.cli import main
    from headscope.model.capture import capture
    from headscope.model.errors import InputError
    from headscope.model.from_attention import from_attention
    from headscope.model.interventions import Interventions
    from headscope.model.loading import load
    from headscope.model.trace import Trace
    from headscope.viz.notebook.outputs import figure, show, table
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'headscope' has no attribute {name!r}")
        return getattr(import_module(f"headscope.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
