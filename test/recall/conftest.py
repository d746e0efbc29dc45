import pytest

from gstack.page import Page
from gstack.store import db
from gstack.store.pages import Pages

SHOP = "example.com/acme/shop"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def shop(project):
    return project("shop")


def page(slug, body, title="", **stamp):
    """A page that this project saved, unless the stamp says otherwise."""
    header = {"gstack": {"project": SHOP, "saved_at": "2026-03-04T12:00:00Z", **stamp}}
    return Page(slug, title or "A plan", body=body, header=header, source="default")


def fill(*pages):
    with db.opened() as store, store.transaction():
        for each in pages:
            Pages(store, "builtin").put(each)


def slugs(loaded, key="pages"):
    return [each["slug"] for each in loaded[key]]


@pytest.fixture
def context(gstack):
    def run(*arguments):
        result = gstack("context", *arguments, "--json")
        assert result.status == 0
        assert result.err == ""
        return result.json

    return run
