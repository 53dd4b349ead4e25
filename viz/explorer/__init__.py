"""The attention explorer: Python packs every head, and the ES modules here draw them."""
