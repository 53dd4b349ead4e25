"""Who is asking, decided by the request that opened the connection and by nothing in the page."""

import ipaddress
import os
import secrets
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from streamlit import get_option

from headscope.viz.server.role import Role

PUBLIC_URL_VARIABLE = "HEADSCOPE_PUBLIC_URL"
KEY_VARIABLE = "HEADSCOPE_PRESENTER_KEY"
KEY_COOKIE = "headscope_presenter"
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


def role_of(request: HTTPConnection) -> Role:
    """A tunnel can make any request look direct, so a server for others also wants its key."""
    has_key = is_key(request.cookies.get(KEY_COOKIE, ""))
    if _is_direct(request) and (has_key or not serves_others()):
        return "owner"
    return "presenter" if has_key else "visitor"


def _is_direct(request: HTTPConnection) -> bool:
    """From a browser on this computer that shows our own page, with no proxy between."""
    headers, host = request.headers, request.headers.get("host", "")
    return (
        is_loopback(request.client.host if request.client else "")
        and is_loopback(host_name(host))
        and headers.get("origin") in (f"http://{host}", f"https://{host}")
        and not any(name.startswith(_PROXY_HEADERS) for name in headers)
    )


def is_key(given: str) -> bool:
    key = os.environ.get(KEY_VARIABLE, "")
    return bool(key) and secrets.compare_digest(given.encode(errors="replace"), key.encode())


def public_url() -> str:
    """The address to hand out, if the command was given one or listens on the network."""
    return os.environ.get(PUBLIC_URL_VARIABLE, "")


def serves_others() -> bool:
    return bool(public_url()) or not is_loopback(get_option("server.address") or "")


def base_path() -> str:
    return "/".join(["", *filter(None, [get_option("server.baseUrlPath").strip("/")])])


def host_name(address: str) -> str:
    """Of a URL, or of a host with or without a port. Empty if it is neither."""
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
