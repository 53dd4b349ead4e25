import tomllib


def in_format_2(text):
    """What a released lecture file says, as format 2 spells it."""
    document = tomllib.loads(text)
    if document["format"] == 1:
        document["format"] = 2
        for step in document["step"]:
            step["markdown"] = False
    return document
