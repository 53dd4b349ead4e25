"""What a browser is to the server. shell/audience.py decides it for each connection."""

from typing import Literal

# owner:     has the presenter's key, on the server's own computer. May open any model or folder.
# presenter: has the key, elsewhere.
# local:     lacks the key, and seems to be on the server's computer, as a tunnel's far end also
#            does. May download the menu's models.
# visitor:   anyone else.
Role = Literal["owner", "presenter", "local", "visitor"]


def has_key(role: Role) -> bool:
    """Those who have it see withheld answers, and do not wait behind the class."""
    return role in ("owner", "presenter")
