import tomllib


def in_format_3(text):
    """What a released lecture file says, as format 3 spells it."""
    document = tomllib.loads(text)
    if document["format"] == 1:
        for step in document["step"]:
            step["markdown"] = False
    return document | {"format": 3}
