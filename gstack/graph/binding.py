"""Writes a binding into a Skill's frontmatter. A binding names the Provider, Graph and entry to follow."""

from gstack.graph import formats
from gstack.graph.codes import Code
from gstack.graph.edit import Editor
from gstack.graph.faults import FaultError
from gstack.graph.source import Source

_OWN_PROVIDER = f"path:../../{formats.MANIFEST_NAME}"  # Seen from skills/<name>/


def bind(skill: Source, graph: str) -> Source:
    """Return the Skill bound to the Graph's default entry, and named after the Graph if it had no name."""
    editor = Editor(skill)
    metadata = editor.root["metadata"]
    binding = {
        formats.LOCATOR_KEY: _OWN_PROVIDER,
        formats.GRAPH_KEY: graph,
        formats.ENTRY_KEY: formats.DEFAULT_ENTRY,
    }
    top_fields: dict[str, object] = {}
    if not editor.root["name"].present:
        top_fields["name"] = graph

    if isinstance(metadata.value, dict):
        editor.put(("metadata",), binding)
    elif metadata.value is None:
        top_fields["metadata"] = binding
    else:
        message = "'metadata' is no mapping, so it cannot hold a binding. Make it one."
        raise FaultError(metadata.fault(Code.FRONTMATTER_INVALID, message))
    editor.put((), top_fields)
    return editor.result()
