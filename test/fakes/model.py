"""A stand-in for gbrain's operations, with its state in one JSON file.

There are three generations, and each rule names the file under gbrain's `src/core/` that it follows.

- `old` is 0.46.28. It is held to the recorded exchanges by test_transcripts.py.
- `middle` is 0.48.1 to 0.50: link types, writable sources and renamed pages, but no revisions yet.
- `new` is 0.51 to 0.60: all that, with revisions and create-only puts.

The last two are written from gbrain's source, which was read and not run.
"""

import contextlib
import fcntl
import hashlib
import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from test.fakes import search

OLD_PUT = ["slug", "content", "allow_empty"]
NEW_PUT = [*OLD_PUT, "expected_revision", "request_id", "force"]
# ../mcp/surface.ts, 0.46.28
STARTER = (
    "get_page",
    "put_page",
    "search",
    "whoami",
    "add_timeline_entry",
    "traverse_graph",
    "get_backlinks",
)
RELEASES = {"old": "0.46.28.0", "middle": "0.48.1.0", "new": "0.60.46.0"}
HEADER = re.compile(r"---\n(.*?)\n---(?:\n|$)", re.S)
QUARANTINED = re.compile(r"(?m)^Access denied")
TAKES = re.compile(r"<!--- gbrain:takes:begin -->.*?<!--- gbrain:takes:end -->", re.S)
NO_REPO = "Takes are markdown-canonical and this brain has no writable markdown repo configured."


class ToolError(Exception):
    def __init__(self, code, message, **more):
        self.body = {"error": code, "message": message, **more}


def fresh_state(generation):
    return {
        "generation": generation,
        "sources": {"default": None},
        "default_source": "default",
        "repo": None,
        "surface": "full",
        "link_types": ["mentions", "relates_to", "works_at"],  # Those of the schema pack
        "pages": {},
        "renamed": {},
        "versions": [],
        "links": [],
        "timeline": [],
        "takes": [],
        "uncommitted": [],  # The slugs whose files a hardened repository would show as changed
        "requests": {},
        "faults": [],
        "calls": [],
    }


@contextlib.contextmanager
def state_in(file):
    with Path(file).open("r+") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        state = json.load(stream)
        try:
            yield state
        finally:
            draft = json.dumps(state)
            stream.seek(0)
            stream.write(draft)
            stream.truncate()


def take_fault(state, operation, arguments, exact=False):
    """Return the first planted fault that fits this call, if any. With `exact`, one planted on `*` does not fit."""
    names = [operation] if exact else [operation, "*"]
    for fault in state["faults"]:
        if fault["on"] in names and fault.get("slug", "") in str(arguments.get("slug", "")):
            if fault.get("after", 0):
                fault["after"] -= 1
                continue
            fault["times"] -= 1
            if not fault["times"]:
                state["faults"].remove(fault)
            return fault
    return {}


def tools(state, key="inputSchema"):
    properties = {name: {} for name in (NEW_PUT if state["generation"] == "new" else OLD_PUT)}
    listed = [{"name": "put_page", key: {"properties": properties}}, {"name": "get_page", key: {}}]
    return [{"name": "recall"}, {"name": "remember"}] if state["surface"] == "verbs" else listed


def is_manual(edge):
    return edge["link_source"] == "manual"


class Model:
    def __init__(self, state, source, *, remote, fault=None):
        self.state, self.source, self.remote, self.fault = state, source, remote, fault or {}
        self.old = state["generation"] == "old"
        self.new = state["generation"] == "new"

    def call(self, operation, arguments):
        hidden = {"full": False, "starter": operation not in STARTER, "verbs": True}[self.state["surface"]]
        if (self.remote and hidden) or not hasattr(self, f"op_{operation}"):
            raise ToolError("unknown_tool", f"Unknown tool: {operation}")
        if "error" in self.fault:
            raise ToolError(self.fault["error"], self.fault.get("message", "planted"))
        if "meanwhile" in self.fault:
            Model(self.state, self.source, remote=False).store(arguments["slug"], self.fault["meanwhile"])
        return getattr(self, f"op_{operation}")(**arguments)

    def key(self, slug, source=None):
        return f"{source or self.source}:{slug}"

    def visible(self, page):
        return not (self.remote and page["frontmatter"].get("visibility") == "private")

    def op_get_page(self, slug, source_id=None, include_deleted=False, **_):
        sources = [source_id] if source_id else [self.source, *self.state["sources"]]
        for source in sources:
            if page := self.shown(slug, source, include_deleted):
                return page
        # ops/pages.ts, after 0.46.28: on a miss, a slug that a rename left behind leads to the page.
        for source in [] if self.old else sources:
            resolved = self.state["renamed"].get(self.key(slug, source))
            if resolved and (page := self.shown(resolved, source, include_deleted)):
                return page | {"resolved_slug": resolved}
        raise ToolError("page_not_found", f"Page not found: {slug}")

    def shown(self, slug, source, include_deleted):
        """Return the page as this caller sees it, or None."""
        page = self.state["pages"].get(self.key(slug, source))
        if not page or not self.visible(page) or (page["deleted_at"] and not include_deleted):
            return None
        page = dict(page)
        if not self.new:
            del page["revision"]
        if self.remote:
            page["compiled_truth"] = TAKES.sub("", page["compiled_truth"])
        return page

    def rename(self, slug, new_slug):
        """Move a page as a sync does. This is no operation of gbrain's."""
        page = self.state["pages"].pop(self.key(slug))
        self.state["pages"][self.key(new_slug)] = page | {"slug": new_slug, "revision": str(uuid.uuid4())}
        self.state["renamed"][self.key(slug)] = new_slug

    def op_put_page(self, slug, content, expected_revision=None, request_id=None, **_):
        old = self.state["pages"].get(self.key(slug.lower()))
        if self.source not in self.state["sources"]:
            raise ToolError("internal_error", 'insert violates foreign key constraint "pages_source_id_fkey"')
        if not content.strip() and old and old["compiled_truth"]:
            raise ToolError("invalid_params", f"Refusing to overwrite existing non-empty page '{slug}'.")
        if self.new:
            request_id = request_id or str(uuid.uuid4())
            if self.state["requests"].setdefault(request_id, content) != content:
                raise ToolError("idempotency_conflict", "The request id was used with other arguments.")
            if "pending" in self.fault:
                receipt = {"request_id": request_id, "state": "queued", "retry_after_ms": 20} | self.fault[
                    "pending"
                ]
                raise ToolError(
                    "write_pending", "Pending.", write_error="write_pending", write_request=receipt
                )
            if expected_revision != (old and old["revision"]):
                raise ToolError("revision_conflict", "Changed.", write_error="revision_conflict")
        if "receipt" in self.fault:
            return {"slug": slug, "status": "created_or_updated", "chunks": 1} | self.fault["receipt"]
        return self.store(slug.lower(), content.replace(*self.fault.get("mangle", ("", ""))))

    def store(self, slug, content):
        import yaml

        match = HEADER.match(content)
        try:
            header = (yaml.safe_load(match[1]) or {}) if match else {}
        except yaml.YAMLError as error:
            return {
                "slug": slug,
                "status": "error",
                "chunks": 0,
                "error": f"Invalid YAML frontmatter: {error}",
            }
        body = content[match.end() if match else 0 :]
        rule = r"(?m)^(?:<!-- timeline -->|---(?=\s*\n## (?:History|Timeline)))$"
        main, timeline = [*re.split(rule, body, maxsplit=1), ""][:2]
        pages, old = self.state["pages"], self.state["pages"].get(self.key(slug), {})
        twin = [p for p in pages.values() if "id" in header and p["frontmatter"].get("id") == header["id"]]
        if twin and twin[0]["slug"] != slug:
            return {"slug": twin[0]["slug"], "status": "duplicate" if self.new else "skipped", "chunks": 0}
        if self.new and self.remote:
            main = "\n\n".join([main, *TAKES.findall(old.get("compiled_truth", ""))])
        page = {
            "slug": slug,
            "type": header.pop("type", old.get("type", "concept")),
            "title": str(header.pop("title", slug.rpartition("/")[2].replace("-", " ").title())),
            "tags": sorted({*old.get("tags", []), *map(str, header.pop("tags", []))}),
            "compiled_truth": main.strip(),
            "timeline": timeline.strip(),
            "frontmatter": json.loads(json.dumps(header, default=str)),
            "source_id": self.fault.get("into", self.source),
        }
        page["content_hash"] = hashlib.sha256(json.dumps(page).encode()).hexdigest()
        if page["content_hash"] == old.get("content_hash") and not old["deleted_at"]:
            receipt = self.receipt(slug, body) | {"status": "skipped", "chunks": 0}
            return receipt | {"write_through": self.write_through(old, content)}
        now = datetime.now(UTC).isoformat()
        if old and not old["deleted_at"]:  # import-file.ts, 0.46.28: a version has no title, tags or timeline
            kept = {key: old[key] for key in ("compiled_truth", "frontmatter")}
            self.state["versions"].append(kept | {"page_id": old["id"], "snapshot_at": now})
        page["id"] = old.get("id", len(pages) + 1)
        page |= {"updated_at": now, "deleted_at": None, "revision": str(uuid.uuid4())}
        pages[self.key(slug, page["source_id"])] = page
        return self.receipt(slug, body) | {"write_through": self.write_through(page, content)}

    def write_through(self, page, content):
        """Write the page's file, with all the tags that the database has (write-through.ts, 0.46.28)."""
        import yaml

        folder = self.state["sources"][self.source] or self.state["repo"]
        if not folder:
            return {"written": False, "skipped": "no_repo_configured"}
        if not Path(folder).is_dir():
            return {"written": False, "skipped": "repo_not_found"}
        if match := HEADER.match(content):
            header = (yaml.safe_load(match[1]) or {}) | {"tags": page["tags"]}
            content = f"---\n{yaml.safe_dump(header, allow_unicode=True)}---\n{content[match.end() :]}"
        file = Path(folder, f"{page['slug']}.md")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)
        except OSError as error:
            return {"written": False, "error": str(error)}
        return {"written": True, "path": str(file)}

    def receipt(self, slug, body):
        receipt = {
            "slug": slug,
            "status": "created_or_updated",
            "chunks": 1,
            "auto_links": {"skipped": "remote"},
        }
        if not self.remote:
            self.state["links"] = [e for e in self.state["links"] if e["from_slug"] != slug or is_manual(e)]
            targets = [to for to in re.findall(r"\[\[(.+?)\]\]", body) if self.key(to) in self.state["pages"]]
            edge = {"from_slug": slug, "link_type": "mentions", "link_source": "markdown"}
            self.state["links"] += [edge | {"to_slug": to} for to in targets]
            receipt["auto_links"] = {"created": len(targets), "removed": 0, "errors": 0, "unresolved": []}
        if QUARANTINED.search(body[:2048]):
            receipt |= {"chunks": 0, "chunk_skip_reason": "quarantined"}
        return receipt | ({"state": "committed"} if self.new else {})

    def op_delete_page(self, slug, **_):
        self.state["pages"][self.key(slug)]["deleted_at"] = datetime.now(UTC).isoformat()
        return {"status": "soft_deleted", "slug": slug}

    def op_get_versions(self, slug):
        """Newest first, from every source that the caller reads (ops/admin.ts, 0.46.28)."""
        ids = [
            page["id"] for page in self.state["pages"].values() if page["slug"] == slug and self.visible(page)
        ]
        return [version for version in reversed(self.state["versions"]) if version["page_id"] in ids]

    def op_remove_tag(self, slug, tag, **_):
        """Only from 0.51 does the file change too (ops/tags.ts, 0.46.28 and 0.60)."""
        page = self.state["pages"][self.key(slug)]
        page["tags"] = [kept for kept in page["tags"] if kept != tag]
        folder = self.state["sources"][self.source] or self.state["repo"]
        if self.new:
            page["revision"] = str(uuid.uuid4())
            if folder:
                self.write_through(page, Path(folder, f"{slug}.md").read_text())
        return {"status": "ok"}

    def op_search(self, query, limit=20, **_):
        pages = [
            page
            for page in self.state["pages"].values()
            if self.visible(page) and not page["deleted_at"]
            if not QUARANTINED.search(page["compiled_truth"][:2048])
        ]
        scores = search.scores([f"{page['title']}\n{page['compiled_truth']}" for page in pages], query)
        rows = []
        for position, page in enumerate(pages):
            if query.lower() in map(str.lower, page["frontmatter"].get("aliases", [])):
                score, evidence = 1, "alias_hit"
            elif position not in scores:
                continue
            elif query.lower() == page["title"].lower():
                score, evidence = 1.25, "exact_title_match"
            elif scores[position] > search.LOOSE_SCORE:
                score, evidence = scores[position], "keyword_exact"
            else:
                score, evidence = scores[position], "weak_semantic"
            row = {key: page[key] for key in ("slug", "title", "type", "source_id")}
            rows.append(
                row | {"chunk_text": page["compiled_truth"][:2600], "score": score, "evidence": evidence}
            )
        return sorted(rows, key=lambda row: -row["score"])[:limit]

    def require_page(self, slug, role, message_on_0_46):
        """Refuse unless the caller's own source has the page, be it private or deleted.

        After 0.46.28 the wording is that of `requireWritablePage` in ops/context.ts.
        """
        if self.key(slug) in self.state["pages"]:
            return
        if self.old:
            raise ToolError("internal_error", message_on_0_46)
        for source in self.state["sources"]:
            if self.shown(slug, source, include_deleted=False):
                message = (
                    f'is readable from source "{source}" but this client writes to source "{self.source}".'
                )
                raise ToolError("permission_denied", f'{role} "{slug}" {message}')
        raise ToolError(
            "page_not_found", f'{role} "{slug}" was not found in writable source "{self.source}".'
        )

    def op_add_link(self, to, link_type="", link_source="manual", context="", **start):
        # ops/links.ts, 0.48.1: the schema pack has to declare a type that is given.
        if link_type and not self.old and link_type not in self.state["link_types"]:
            message = f"add_link: link type '{link_type}' is not declared in active schema pack 'base'."
            raise ToolError("invalid_params", message)
        where = f"(source={self.source})"
        for end, slug in (("from", start["from"]), ("to", to)):
            missing = f'addLink failed: page "{start["from"]}" {where} or "{to}" {where} not found'
            self.require_page(slug, f"add_link {end} page", missing)
        if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", link_source):  # pglite-schema.ts, 0.46.28
            message = 'new row for relation "links" violates check constraint "links_link_source_check"'
            raise ToolError("internal_error", message)
        link = {"from_slug": start["from"], "to_slug": to, "context": context}
        link |= {"link_type": link_type, "link_source": link_source}
        if link not in self.state["links"]:
            self.state["links"].append(link)
        return {"status": "ok"}

    def op_remove_link(self, to, link_type="", link_source="", **start):
        wanted = {
            "from_slug": start["from"],
            "to_slug": to,
            "link_type": link_type,
            "link_source": link_source,
        }
        given = {key: value for key, value in wanted.items() if value}
        self.state["links"] = [edge for edge in self.state["links"] if not given.items() <= edge.items()]
        return {"status": "ok"}

    def op_traverse_graph(self, slug, depth=5):
        """Only as far as its refusal. In 0.46.28 (ops/links.ts) a private page is answered before the query runs."""
        pages = [page for page in self.state["pages"].values() if page["slug"] == slug]
        hidden = self.old and pages and not any(map(self.visible, pages))
        if not hidden and depth % 1:
            raise ToolError("internal_error", f'invalid input syntax for type integer: "{depth}"')
        return []

    def shown_edges(self):
        """A remote caller sees no edge that has a private page at either end (ops/links.ts, 0.46.28)."""
        hidden = {page["slug"] for page in self.state["pages"].values() if not self.visible(page)}
        return [edge for edge in self.state["links"] if not hidden & {edge["from_slug"], edge["to_slug"]}]

    def op_get_links(self, slug):
        return [edge for edge in self.shown_edges() if edge["from_slug"] == slug]

    def op_get_backlinks(self, slug):
        return [edge for edge in self.shown_edges() if edge["to_slug"] == slug]

    def op_get_timeline(self, slug, **_):
        return [event for event in self.state["timeline"] if event["slug"] == slug]

    def op_add_timeline_entry(self, **event):
        missing = f'addTimelineEntry failed: page "{event["slug"]}" (source={self.source}) not found'
        self.require_page(event["slug"], "add_timeline_entry page", missing)
        self.state["timeline"].append(event)  # With a folder gbrain too adds a repeat
        # timeline-write-through.ts, 0.46.28: the whole file is committed.
        self.state["uncommitted"] = [slug for slug in self.state["uncommitted"] if slug != event["slug"]]
        return {"status": "ok"}

    def op_sources_list(self):
        return {"sources": [{"id": name, "local_path": path} for name, path in self.state["sources"].items()]}

    def op_whoami(self):
        return {"transport": "stdio", "scopes": []}

    def op_takes_list(self, page_slug):
        return [take for take in self.state["takes"] if take["page_slug"] == page_slug]

    def needs_repo(self):
        if not self.new and not self.state["repo"]:
            raise ToolError("unavailable", NO_REPO, detail="takes_mirror_unavailable")

    def leave_uncommitted(self, slug):
        """A take is written into the page's file, which is not committed (takes-write.ts, 0.46.28)."""
        if not self.new:
            self.state["uncommitted"].append(slug)

    def op_takes_add(self, slug, weight, **take):
        self.needs_repo()
        self.leave_uncommitted(slug)
        row = len(self.op_takes_list(slug)) + 1
        self.state["takes"].append(
            take | {"page_slug": slug, "row_num": row, "weight": round(weight * 20) / 20}
        )
        return {"slug": slug, "row_num": row}

    def op_takes_resolve(self, slug, row_num, quality, **_):
        self.needs_repo()
        for take in self.op_takes_list(slug):
            if take["row_num"] == row_num:
                take["resolved_quality"] = quality
                self.leave_uncommitted(slug)
                return {"slug": slug, "row_num": row_num, "quality": quality}
        raise ToolError("not_found", f"No take {row_num} on {slug}.")


def as_result(model, operation, arguments):
    """A tool call's MCP result."""
    if "result" in model.fault:
        return model.fault["result"]
    try:
        text = json.dumps(model.call(operation, arguments))
    except ToolError as error:
        return {"content": [{"type": "text", "text": json.dumps(error.body)}], "isError": True}
    text = text[: model.fault.get("cut")]
    return {"content": [{"type": "text", "text": text}, {"type": "text", "text": "A note in prose."}]}
