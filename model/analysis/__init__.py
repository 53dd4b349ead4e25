"""Measurements on a Trace. Some run the model again, to see what a change would do."""
