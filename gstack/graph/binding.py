"""Writes a binding into a Skill's frontmatter."""

from gstack.graph import formats
from gstack.graph.edit import Editor
from gstack.graph.faults import FaultError
from gstack.graph.source import Source

OWN_PROVIDER = f"path:../../{formats.MANIFEST_NAME}"  # Seen from skills/<name>/


def bind(skill: Source, graph: str) -> Source:
    """The Skill, bound to the Graph's default entry and named after the Graph if it had no name."""
    editor = Editor(skill)
    fields = dict(zip(formats.BINDING_KEYS, (OWN_PROVIDER, graph, "default"), strict=True))
    metadata = editor.root["metadata"]
    name = {} if editor.root["name"].present else {"name": graph}
    if isinstance(metadata.value, dict):
        editor.put(("metadata",), fields)
        editor.put((), name)
    elif metadata.value is None:
        editor.put((), name | {"metadata": fields})
    else:
        message = "'metadata' is no mapping, so it cannot hold a binding. Make it one."
        raise FaultError(metadata.fault("frontmatter-invalid", message))
    return editor.result()
