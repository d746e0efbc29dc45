"""The stand-in's search, which follows gbrain 0.46.28 without embeddings (test_real.py compares the two).

Words are stemmed and stop words dropped. A page must have every word; only if none has, any word will do, at a low
score. `OR`, `"a phrase"` and `-word` are operators, and a query with operators is never loosened.
In a query with Chinese, Japanese or Korean, each word must be a substring (pglite-engine/cjk-search.ts).
"""

import contextlib
import re
import sqlite3

STOP_WORDS = {
    *("a", "an", "and", "are", "as", "at", "be", "by", "do", "for", "from", "how", "in", "is", "it", "not"),
    *("of", "on", "or", "should", "that", "the", "this", "to", "was", "we", "what", "when", "why", "with"),
}
LOOSE_SCORE = 0.12
CJK = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")


def scores(texts, query):
    """Return the score of each text that matches, by its position."""
    if CJK.search(query):
        words = query.lower().split()
        return {place: 1 for place, text in enumerate(texts) if all(word in text.lower() for word in words)}
    alternatives = [_terms(part) for part in re.split(r"(?i)\s+or\s+", query)]
    strict = [_all_of(wanted, unwanted) for wanted, unwanted in alternatives if wanted]
    if not strict:
        return {}
    with contextlib.closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE pages USING fts5(text, tokenize='porter unicode61')")
        index.executemany("INSERT INTO pages (rowid, text) VALUES (?, ?)", enumerate(texts))
        found = _ranked(index, " OR ".join(strict), 1)
        if found or re.search(r'"|(^|\s)-\w', query):
            return found
        return _ranked(index, " OR ".join(term for wanted, _ in alternatives for term in wanted), LOOSE_SCORE)


def _terms(query):
    """Return the wanted and the unwanted words and phrases, each quoted for SQLite."""
    wanted, unwanted = [], []
    for minus, term in re.findall(r'(-?)("[^"]*"|[^\s"]+)', query):
        words = " ".join(re.findall(r"[^\W_]+", term.lower()))
        if words and words not in STOP_WORDS:
            (unwanted if minus else wanted).append(f'"{words}"')
    return wanted, unwanted


def _all_of(wanted, unwanted):
    return "(" + " NOT ".join([f"({' AND '.join(wanted)})", *unwanted]) + ")"


def _ranked(index, expression, best_score):
    rows = index.execute("SELECT rowid, rank FROM pages(?) ORDER BY rank", (expression,)).fetchall()
    return {position: best_score * rank / rows[0][1] for position, rank in rows}
