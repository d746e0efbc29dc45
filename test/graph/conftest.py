import pytest

from test.graph import sample


@pytest.fixture
def bakery(home):
    """The sample Provider, in the working folder."""
    return sample.write(home / "project", sample.FILES)


@pytest.fixture
def provider(home, gstack):
    """A new Provider in ./p."""
    assert gstack("graph", "init", "p", "--id", "demo").status == 0
    return home / "project" / "p"
