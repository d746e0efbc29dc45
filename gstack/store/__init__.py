"""One SQLite file: every version ever saved, its delivery state, pages, runs, bets and a full-text index."""
