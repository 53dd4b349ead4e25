"""The one kind of error that is meant for a person to read."""


class InputError(ValueError):
    """Text, a file or a model that cannot be used. The message is one line naming the cause."""


class EmptyTextError(InputError):
    def __init__(self) -> None:
        super().__init__("there is no text to translate")


class TooLongError(InputError):
    def __init__(self, side: str, limit: int) -> None:
        super().__init__(f"the {side} sentence is longer than the limit of {limit} tokens")
        self.side = side
        self.limit = limit
