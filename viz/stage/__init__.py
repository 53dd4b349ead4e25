"""The stage draws panels in the browser: for the app, the presenter and the exported page."""
