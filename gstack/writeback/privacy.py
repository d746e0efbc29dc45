"""Pages that are private by their place, whatever their frontmatter says."""

from gstack import config


def prefixes() -> tuple[str, ...]:
    return tuple(prefix.lower() for prefix in config.get_list("private_prefixes"))


def by_slug(slug: str) -> bool:
    return slug.lower().startswith(prefixes())
