"""Each idea keeps one colour on every page. All of them read on a light and a dark background."""

ROLES = {
    "query": "#d9600f",
    "key": "#0a9169",
    "value": "#9a66dd",
    "encoder": "#3585cc",
    "decoder": "#c9579c",
}
# One hue, so that it is safe for colour blindness; zero is nearest to the background.
WEIGHTS = {
    "light": ["#f3f7fc", "#b5d3ee", "#5fa3d9", "#2268b2", "#08306b"],
    "dark": ["#182234", "#1d4b82", "#2f7fc7", "#86bfee", "#e8f4ff"],
}
SIGNED = ["#2166ac", "#7fb6d9", "#f4f4f4", "#f0a07c", "#b2182b"]
LINES = ["#3585cc", "#d9600f", "#0a9169", "#c9579c", "#9a66dd", "#b8900a", "#20a5b8", "#808a96"]
MARK = "#e0a400"  # points out this sentence within a larger picture
SANDBOX = "rgba(154, 102, 221, 0.14)"  # behind a picture that does not come from the model
