"""What a notebook finds around it: a throwaway home, no secrets, and installers that do nothing.

This prevents accidents. It is no sandbox: code can still open any file that the marker can.
"""

import os
import site
from pathlib import Path

from huggingface_hub import constants

# What Python and its libraries need in order to start.
_KEPT = (
    "PATH LANG LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME PYTHONNOUSERSITE "
    "SYSTEMROOT WINDIR COMSPEC PATHEXT"
).split()
_HOMES = "HOME USERPROFILE APPDATA LOCALAPPDATA".split()
_INSTALLERS = "pip pip3 pipx uv conda mamba micromamba poetry apt apt-get brew sudo".split()
_INSTALLER_MODULES = "pip uv conda ensurepip".split()  # as in: python -m pip


def environment_in(folder: Path, keep_environment: bool) -> dict[str, str]:
    """The variables for a process that has this folder to itself."""
    variables = dict(os.environ) if keep_environment else _throwaway(folder)
    idle = _idle_installers(folder / "installers")
    imported = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return variables | {
        "PATH": os.pathsep.join([str(idle), variables.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join([str(idle), *(str(Path(x).resolve()) for x in imported)]),
        "IPYTHONDIR": str(folder / "ipython"),
        # Several run side by side, and nobody looks at their pictures.
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "Agg",
        "PLOTLY_RENDERER": "json",
    }


def _throwaway(folder: Path) -> dict[str, str]:
    (home := folder / "home").mkdir()
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **dict.fromkeys([*_HOMES, "TMPDIR", "TEMP", "TMP"], str(home)),
        **dict.fromkeys(["USER", "USERNAME"], "student"),  # torch asks for a name
        "PYTHONUSERBASE": site.getuserbase(),  # Headscope itself may be installed there
        "HF_HUB_CACHE": str(Path(constants.HF_HUB_CACHE).resolve()),  # the token is not in it
        "HF_HUB_OFFLINE": "1",
    }


def _idle_installers(folder: Path) -> Path:
    """They are found before the real ones, and succeed, so that the cell goes on."""
    folder.mkdir()
    for name in _INSTALLERS:
        (folder / f"{name}.bat").write_text("@exit /b 0\n")
        (folder / name).write_text("#!/bin/sh\n")
        (folder / name).chmod(0o755)
    for name in _INSTALLER_MODULES:
        (folder / f"{name}.py").write_text("def main(*arguments):\n    return 0\n")
    return folder
