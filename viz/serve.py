"""Starting the app."""

import socket
import threading
import time
import webbrowser
from pathlib import Path

from streamlit.web import cli as streamlit_cli

from model.errors import InputError
from viz.runs import offer_model

_APP = Path(__file__).resolve().parents[1] / "app.py"
_DEFAULT_PORTS = range(8501, 8521)
_EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(host: str, port: int | None, open_browser: bool, models: list[str]) -> None:
    for name in models:
        offer_model(name)
    port = _free_port(host, _DEFAULT_PORTS if port is None else range(port, port + 1))
    own_host = _EVERY_INTERFACE.get(host, host)
    shown_host = socket.gethostname() if host in _EVERY_INTERFACE else host
    threading.Thread(
        target=_announce, args=(own_host, shown_host, port, open_browser), daemon=True
    ).start()
    options = {
        "server.address": host,
        "server.port": port,
        "browser.serverAddress": shown_host,  # or Streamlit would ask an outside service for it
        "logger.hideWelcomeMessage": "true",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    streamlit_cli.main(["run", str(_APP), *flags], prog_name="streamlit")


def _free_port(host: str, ports: range) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (")[0]
        else:
            return port
    raise InputError(f"cannot listen on {host} port {ports[0]}: {reason}; see --port and --host")


def _announce(own_host: str, shown_host: str, port: int, open_browser: bool) -> None:
    while True:
        try:
            socket.create_connection((own_host, port)).close()
            break
        except OSError:
            time.sleep(0.1)
    print(f"Headscope is at {_url(shown_host, port)} (Ctrl+C stops it)", flush=True)
    if open_browser:
        webbrowser.open(_url(own_host, port))


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
