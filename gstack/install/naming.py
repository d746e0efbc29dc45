"""What the skills in a folder are called."""

from collections.abc import Iterable

from gstack.install import placement, typescript
from gstack.install.sites import Scope, Site
from gstack.render import header


def with_prefix(prefix: str, skills: Iterable[str]) -> dict[str, str]:
    """Return each skill's name under a prefix, which may be empty."""
    names = {}
    for skill in skills:
        if prefix:
            names[skill] = f"{prefix.removesuffix('-')}-{skill}"
            header.check_name(names[skill], "--prefix")
        else:
            names[skill] = skill
            header.check_name(skill, "skill_dirs")
    return names


def as_usual(site: Site, skills: Iterable[str], earlier: list[Site]) -> dict[str, str]:
    """Return the names without --prefix: an installed skill keeps its own, and a new one is like the others."""
    names = with_prefix(_usual_prefix(site, earlier), skills)
    return {skill: site.skills.get(skill, name) for skill, name in names.items()}


def clear_of_typescript(names: dict[str, str]) -> dict[str, str]:
    """Return the names, with another for each that the TypeScript gstack claims."""
    claimed = [skill for skill, name in names.items() if typescript.claims(skill, name)]
    return names | with_prefix(typescript.SAFE_PREFIX, claimed)


def sites_to_keep_clear(updated: list[Site], everything: list[Site], earlier: list[Site]) -> list[Site]:
    """Return the sites whose names must keep clear of the TypeScript gstack's."""
    exposed = [site for site in updated if not site.keeps_names and _is_exposed(site, earlier)]
    return [site for site in placement.seen_with(exposed, everything) if not site.keeps_names]


def _is_exposed(site: Site, earlier: list[Site]) -> bool:
    if site.skills:
        return typescript.threatens(site)
    if site.scope is Scope.PROJECT and earlier:  # The team's names hold, unless they are in danger
        return any(typescript.threatens(other) for other in earlier)
    return typescript.is_around(site)


def _usual_prefix(site: Site, others: list[Site]) -> str:
    """Return the prefix that all of the site's skills have. For a new site, ask the others of its scope."""
    models = [site] if site.skills else [other for other in others if other.scope is site.scope]
    prefixes = {name.removesuffix(skill) for model in models for skill, name in model.skills.items()}
    return prefixes.pop() if len(prefixes) == 1 else ""
