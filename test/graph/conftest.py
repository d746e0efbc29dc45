import pytest

from test.graph import inputs, sample


@pytest.fixture
def bakery(home):
    """The sample Provider, in the working folder."""
    return sample.write(home / "project", sample.FILES)


@pytest.fixture
def provider(home, gstack):
    """A new Provider in ./p."""
    assert gstack("graph", "init", "p", "--id", "demo").status == 0
    return home / "project" / "p"


@pytest.fixture
def bring(gstack, provider):
    """Imports sources, by default the sample ones of their kind, into ./p."""
    sample.write(".", inputs.FILES)

    def run(kind, *arguments, into="p"):
        return gstack("graph", "import", kind, *(arguments or inputs.IMPORTS[kind]), "--into", into, "--json")

    return run
