"""Who gets in, and as whom. These requests are dictionaries: no socket is opened."""

import pytest

from headscope.viz.shell import audience, connection_gate, presenter_key

LOCAL = {"host": "localhost:8501", "origin": "http://localhost:8501"}
PUBLIC = {"host": "class.example", "origin": "https://class.example"}
KEY = {"cookie": f"{audience.KEY_COOKIE}=secret"}


@pytest.fixture
def options(monkeypatch):
    options = {"server.address": "127.0.0.1", "browser.serverAddress": "localhost"}
    options |= {"server.enableCORS": True, "server.corsAllowedOrigins": []}
    for module in (audience, connection_gate):
        monkeypatch.setattr(module, "get_option", options.__getitem__)
    monkeypatch.setenv(presenter_key.KEY_VARIABLE, "secret")
    monkeypatch.delenv(audience.PUBLIC_URL_VARIABLE, raising=False)
    connection_gate._warn_once.cache_clear()
    return options


def knock(headers, client="127.0.0.1"):
    """The roles that Streamlit is told, or the code with which the socket is closed."""
    outcome = []

    async def streamlit(scope, *_):
        outcome.extend(v.decode() for n, v in scope["headers"] if n == b"headscope-role")

    async def send(message):
        outcome.append(message["code"])

    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "websocket", "headers": pairs, "client": (client, 50000)}
    with pytest.raises(StopIteration):  # nothing here waits, so one step runs it to its end
        connection_gate.ConnectionGate(streamlit)(scope, None, send).send(None)
    [only] = outcome
    return only


@pytest.mark.parametrize(
    ("headers", "role"),
    [
        (LOCAL | KEY, "owner"),
        ({"host": "[::1]:8501", "origin": "http://[::1]:8501"} | KEY, "owner"),
        (LOCAL | {"cookie": f"{KEY['cookie']}; {audience.KEY_COOKIE}=anothers"}, "owner"),
        (LOCAL, "local"),  # or the far end of a tunnel
        (LOCAL | {"cookie": f"{audience.KEY_COOKIE}="}, "local"),
        (LOCAL | KEY | {"via": "a proxy"}, "presenter"),
        (PUBLIC, "visitor"),
        (PUBLIC | {"headscope-role": "owner"}, "visitor"),
        (PUBLIC | {"cookie": f"{audience.KEY_COOKIE}=비밀"}, "visitor"),
        (PUBLIC | KEY, "presenter"),
        ({"host": "localhost:8501"}, "visitor"),
        *(
            (LOCAL | {name: "127.0.0.1"}, "visitor")
            for name in ("forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip", "via")
        ),
    ],
)
def test_only_this_computers_own_browser_with_the_key_is_the_owner(options, headers, role):
    assert knock(headers) == role


def test_another_computer_is_not_the_owner_whatever_it_says(options):
    assert knock(LOCAL, client="192.0.2.7") == "visitor"
    assert knock(LOCAL | KEY, client="192.0.2.7") == "presenter"


@pytest.mark.parametrize("how", ["on the network", "behind a proxy"])
def test_a_server_for_others_grants_nothing_without_the_key(options, monkeypatch, how):
    if how == "on the network":
        options["server.address"] = "0.0.0.0"
    else:
        monkeypatch.setenv(audience.PUBLIC_URL_VARIABLE, "https://class.example")
    assert (knock(LOCAL), knock(LOCAL | KEY)) == ("visitor", "owner")


@pytest.mark.parametrize("origin", ["http://localhost:9999", "https://a.example", "null", "//["])
def test_another_sites_page_is_refused_and_logged_once(options, caplog, origin):
    assert [knock(LOCAL | {"origin": origin}) for _ in range(2)] == [1008, 1008]
    [logged] = caplog.messages
    assert repr(origin) in logged


@pytest.mark.parametrize(
    "allowing",
    [
        {"server.corsAllowedOrigins": ["https://other.example", "https://class.example"]},
        {"browser.serverAddress": "class.example"},
        {"server.enableCORS": False},
    ],
)
def test_an_origin_that_streamlit_is_told_to_allow_enters_as_a_visitor(options, allowing):
    options |= allowing
    assert knock(LOCAL | {"origin": "https://class.example"}) == "visitor"


def test_a_full_server_still_lets_the_presenter_in(options, monkeypatch, caplog):
    monkeypatch.setattr(connection_gate, "_make_room", lambda: 0)
    knocks = PUBLIC, LOCAL, PUBLIC | KEY, LOCAL | KEY
    assert [*map(knock, knocks)] == [1013, 1013, "presenter", "owner"]
    assert "full" in caplog.text
