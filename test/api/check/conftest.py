import pytest

from test.api.check.shop import OTHERS, SESSIONS, TEXT
from test.api.test_records import adr, commit, write


@pytest.fixture(autouse=True)
def shop(project):
    folder = project("shop")
    write(SESSIONS, adr("1. Keep sessions in Redis", "Accepted", "Sessions live in Redis for a day."))
    for name, (title, decision) in OTHERS.items():
        write(f"docs/adr/{name}.md", adr(title, "Accepted", decision))
    commit()
    return folder


@pytest.fixture
def check(gstack):
    def run(text=TEXT, *arguments):
        result = gstack("check", "-", *arguments, "--json", stdin=text)
        assert result.status == 0, result.err
        return result.json

    return run
