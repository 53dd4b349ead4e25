"""Files to take away: a page that needs no server, and one head's numbers."""
