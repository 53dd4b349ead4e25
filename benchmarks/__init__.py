"""`make bench`: the real app in Chromium, with BertViz beside it. See docs/performance.md."""
