import pytest

from test.records.conftest import Repository


@pytest.fixture
def repo(shop):
    return Repository(shop)
