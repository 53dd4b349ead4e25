"""Who is asking, decided by the request that opened the connection and by nothing in the page."""

import ipaddress
import os
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection, cookie_parser
from streamlit import get_option

from headscope.viz.server.role import Role
from headscope.viz.shell.presenter_key import is_key

PUBLIC_URL_VARIABLE = "HEADSCOPE_PUBLIC_URL"
KEY_COOKIE = "headscope_presenter"
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


def role_of(request: HTTPConnection) -> Role:
    """A tunnel can make any request look direct, so that alone never makes an owner."""
    if _brings_key(request):
        return "owner" if _is_direct(request) else "presenter"
    return "local" if _is_direct(request) and not serves_others() else "visitor"


def _brings_key(request: HTTPConnection) -> bool:
    """A browser also sends the cookie of a Headscope under a shorter path, by the same name."""
    cookies = map(cookie_parser, request.headers.get("cookie", "").split(";"))
    return any(is_key(cookie.get(KEY_COOKIE, "")) for cookie in cookies)


def _is_direct(request: HTTPConnection) -> bool:
    """From a browser on this computer that shows our own page, with no proxy between."""
    headers, host = request.headers, request.headers.get("host", "")
    return (
        is_loopback(request.client.host if request.client else "")
        and is_loopback(host_name(host))
        and headers.get("origin") in (f"http://{host}", f"https://{host}")
        and not any(name.startswith(_PROXY_HEADERS) for name in headers)
    )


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
