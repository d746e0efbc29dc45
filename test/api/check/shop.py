"""A shop's decisions, a plan that breaks two of them, and readers of a check's JSON."""

SESSIONS = "docs/adr/0001-keep-sessions-in-redis.md"
COOKIES = "docs/adr/0009-signed-cookies.md"
PLAN = "docs/plans/baskets.md"
OTHERS = {
    "0002-invoices": ("Invoices are immutable", "An issued invoice is never edited. We send a credit note."),
    "0003-queue": ("One job queue", "Background jobs go through the Postgres queue."),
    "0004-images": ("Resize images on upload", "Product images are resized once, on upload."),
    "0005-prices": ("Prices in cents", "Every price is an integer number of cents."),
}
TEXT = """# Shared baskets

Two people can fill one basket.

Sessions move out of Redis into the browser.
An issued invoice is edited when somebody leaves the basket.
"""


def shown(document):
    return [decision["path"] for decision in document["decisions"]]


def entry(document, path):
    return next(decision for decision in document["decisions"] if decision["path"] == path)
