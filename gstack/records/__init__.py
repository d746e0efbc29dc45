"""A repository's own plans and decisions, read where they lie. `library.open_library` is the way in."""
