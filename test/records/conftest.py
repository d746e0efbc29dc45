"""A repository to put records in."""

import pytest

from gstack.records.library import open_library
from test.conftest import git


class Repository:
    def __init__(self, root):
        self.root = root

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def adr(self, path, status="Accepted", body="We will use a queue.", title="Use a queue"):
        return self.write(path, f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{body}\n")

    def git(self, *arguments):
        return git(*arguments, cwd=self.root)

    def commit(self, day="2024-03-09"):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", f"--date={day}T12:00:00")

    def open(self, **options):
        return open_library(self.root, **options)

    def records(self, **options):
        with self.open(**options) as library:
            return {record.path: record for record in library.all()}

    def found(self, request, **options):
        with self.open(**options) as library:
            return [record.path for record, _ in library.search(request, 10)]

    def problems(self, **options):
        with self.open(**options) as library:
            return dict(library.unreadable)


@pytest.fixture
def folder(home):
    """The project's folder, without git."""
    return Repository(home / "project")


@pytest.fixture
def repo(folder):
    folder.git("init", "-q", "-b", "main")
    return folder


@pytest.fixture
def at():
    """Makes a Repository of another folder, such as a clone."""
    return Repository


@pytest.fixture
def cached_bytes():
    from gstack import paths

    return lambda: b"".join(file.read_bytes() for file in paths.cache().rglob("*") if file.is_file())
