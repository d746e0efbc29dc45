import contextlib
from pathlib import Path

import pytest

from gstack.brain import destination
from gstack.clock import Deadline
from gstack.store import db


@pytest.fixture
def connected():
    """Connect to the configured brain, as one command does: `with connected() as client`."""

    @contextlib.contextmanager
    def connect(source=""):
        with db.opened() as store:
            address = destination.choose(Path.cwd())
            client = destination.connect(address, store, source, Path.cwd(), Deadline(300))
            with contextlib.closing(client):
                yield client

    return connect
