"""Starting the app."""

import gc
import os
import signal
import socket
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from streamlit import get_option
from streamlit.web import cli as streamlit_cli  # private: see tests/test_private_calls.py

from headscope.model.errors import InputError
from headscope.viz.shell.audience import PUBLIC_URL_VARIABLE, base_path, is_loopback
from headscope.viz.shell.presenter_key import presenter_link
from headscope.viz.web import assets

_APP = Path(__file__).resolve().parents[2] / "app.py"
_DEFAULT_PORTS = range(8501, 8521)
_EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(
    host: str, port: int | None, public_url: str, open_browser: bool, offered: list[str]
) -> None:
    public = urlsplit(public_url)
    if public_url and (public.scheme not in ("http", "https") or not public.hostname):
        raise InputError(f"--public-url must look like https://host/path, not {public_url}")
    port = _free_port(host, _DEFAULT_PORTS if port is None else range(port, port + 1))
    for name in offered:
        _offer(name)

    own_host = _EVERY_INTERFACE.get(host, host)
    shown_host = _name_on_the_network() if host in _EVERY_INTERFACE else host
    own_url = presenter_link(_url(own_host, port) + public.path)
    if public_url or not is_loopback(host):
        os.environ[PUBLIC_URL_VARIABLE] = public_url or _url(shown_host, port)
        line = f"Hand out this address: {os.environ[PUBLIC_URL_VARIABLE]} (Ctrl+C stops it)\n"
        line += f"Present from this one, and keep it to yourself: {own_url}"
    else:
        line = f"Headscope is at {own_url} (Ctrl+C stops it)\n"
        line += "That link holds your presenter's key, so keep it to yourself."
    threading.Thread(target=assets.plotly_script, args=(True,), daemon=True).start()

    def once_listening() -> None:
        _announce(own_host, port, line, own_url if open_browser else "")
        _warm_up()

    threading.Thread(target=once_listening, daemon=True).start()
    options = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": public.path.strip("/"),
        # Without this one, Streamlit would ask an outside service for our address.
        "browser.serverAddress": public.hostname or shown_host,
        "logger.hideWelcomeMessage": "true",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    # Called once the server has shut down. It has nothing to save, and Python's own exit would
    # wait for the queues, or crash in a thread that is inside torch.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    streamlit_cli.main(["run", str(_APP), *flags], prog_name="streamlit")


@asynccontextmanager
async def printing_the_link(_: object) -> AsyncIterator[None]:
    """The app's lifespan. `streamlit run app.py` would print only the address without the key."""
    if not get_option("logger.hideWelcomeMessage"):  # `serve` hides it, and prints its own
        host = get_option("server.address") or "localhost"
        address = _url(_EVERY_INTERFACE.get(host, host), get_option("server.port")) + base_path()
        if get_option("server.sslCertFile"):
            address = address.replace("http", "https", 1)
        link = presenter_link(address)
        print(f"  Present from this link, and keep it to yourself: {link}", flush=True)
    yield


def _offer(name: str) -> None:
    from headscope.viz.server import queueing
    from headscope.viz.shell.messages import RUNNER

    # Loading on this thread would leave a second team of OpenMP threads behind. With more of them
    # than cores, OpenMP lets them sleep between operations, which slows every later run.
    queueing.LARGE.run(partial(RUNNER.offer, name))


def _warm_up() -> None:
    gc.disable()  # collections would only walk through torch's modules, again and again
    try:
        # The screen's own first import, so that a visitor's thread waits for ours to finish.
        from headscope.viz.shell import screen
    finally:
        gc.freeze()
        gc.enable()
    screen.warm_up()


def _free_port(host: str, ports: range) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (")[0]
            continue
        # Windows and macOS let us bind every interface while another program holds loopback.
        # That program would be sent the presenter's link.
        if not _is_answering(_EVERY_INTERFACE.get(host, host), port):
            return port
        reason = "another program is using it"
    raise InputError(f"cannot listen on {host} port {ports[0]}: {reason}; see --port and --host")


def _is_answering(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=0.2).close()  # Windows is slow to refuse
    except OSError:
        return False
    return True


def _name_on_the_network() -> str:
    """This machine's address on its first network, read from its own interfaces."""
    import psutil

    running = [name for name, status in psutil.net_if_stats().items() if status.isup]
    addresses = [
        (name.startswith(("docker", "br-", "veth", "virbr", "vEthernet")), each.address)
        for name in running
        for each in psutil.net_if_addrs().get(name, [])
        if each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return min(addresses, key=lambda each: each[0])[1] if addresses else socket.gethostname()


def _announce(host: str, port: int, line: str, url_to_open: str) -> None:
    while not _is_answering(host, port):
        time.sleep(0.05)
    print(line, flush=True)
    if url_to_open:
        webbrowser.open(url_to_open)


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
