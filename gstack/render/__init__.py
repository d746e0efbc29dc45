"""Skills from templates. It is told whether the brain blocks are on, and never meets a brain."""


def render_skill(skill: str, host: str = "generic", *, blocks: bool, program: str = "gstack") -> str:
    """One skill's SKILL.md. `program` is how its commands start gstack, quoted for a shell."""
    from gstack import catalog
    from gstack.render import hosts, templates

    return templates.render_text(catalog.find(skill), templates.Target(hosts.find(host), blocks, program))
