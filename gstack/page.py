"""A page, as every brain gives and takes it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gstack import wishes

STAMP = "gstack"
OWN_HEADER = "plan_frontmatter"  # gbrain would act on a plan's `id`, `type` or `date` at the top level
STUBS = "entities/"
TIMELINE = "<!-- timeline -->"


@dataclass(frozen=True)
class Page:
    slug: str
    title: str = ""
    tags: tuple[str, ...] = ()
    body: str = ""
    header: dict[str, Any] = field(default_factory=dict)  # The frontmatter, less title and tags
    source: str = ""
    timeline: str = ""  # What gbrain split off the body
    updated_at: float = 0
    deleted_at: float = 0
    revision: str = ""
    fingerprint: str = ""  # The brain's own hash, which also covers what it did not show
    partial: bool = False  # Read with remote rights: takes and facts tables may be cut out
    hidden: bool = False  # It exists, and nothing more can be known
    file: str = ""  # Set when this is the file in a source's folder and not the database's page

    @property
    def text(self) -> str:
        return f"{self.body}\n\n{TIMELINE}\n\n{self.timeline}" if self.timeline else self.body

    @property
    def private(self) -> bool:
        """Whether it asks for privacy, also in a way that its brain or an earlier gstack did not notice."""
        if self.hidden or wishes.fields_wish_privacy(self.header):
            return True
        own = self.header.get(OWN_HEADER)
        if isinstance(own, dict) and wishes.fields_wish_privacy(own):
            return True
        return wishes.wishes_privacy(self.body)

    @property
    def stub(self) -> bool:
        return self.slug.startswith(STUBS)

    @property
    def names(self) -> list[str]:
        """The title and the aliases."""
        return [self.title, *as_list(self.header.get("aliases"))]

    def stamped(self, key: str) -> str:
        """Return a value of gstack's stamp, such as `project`, `feature`, `skill`, `saved_at` or `commit`."""
        stamp = self.header.get(STAMP)
        return str(stamp.get(key, "")) if isinstance(stamp, dict) else ""

    def made_private(self) -> "Page":
        return replace(self, header=self.header | {"visibility": "private"})

    def markdown(self) -> str:
        from gstack import frontmatter  # It loads YAML, which reading a page does not need

        return frontmatter.join({"title": self.title, "tags": list(self.tags), **self.header}, self.text)


def as_list(value: Any) -> list[str]:
    """Return tags or aliases, which people write as a list or as `a, b`."""
    if isinstance(value, str):
        value = value.split(",")
    if not isinstance(value, list):
        return []
    texts = [str(item).strip() for item in value if isinstance(item, str | int | float)]
    return [text for text in texts if text]


class Match(NamedTuple):
    """A page that a search found. Until it is read, `page` may have only its head, or the part that matched."""

    page: Page
    score: float
    strength: float = 1  # How plainly it is about the request, from 0 to about 1
    boost: float = 1  # What the score is multiplied by from the fourth place on
    by_meaning: bool = False  # Embeddings found it, so it may share no word with the query
