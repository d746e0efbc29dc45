"""Ranking texts in an SQLite FTS5 table, for pages and records alike."""
