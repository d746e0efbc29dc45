"""Context, saves, verification and delivery. Nothing here asks which backend it has."""
