"""Installed as the `headscope` package's `__init__.py`: it starts the command."""

import sys
from pathlib import Path


def main() -> int:
    # The code imports `model` and `viz` by those names, which a wheel must not claim for itself.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from viz.cli import main as run_command

    return run_command()
