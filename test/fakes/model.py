"""A stand-in for gbrain's operations, with its state in one JSON file.

The old generation follows the recorded exchanges of 0.46.28 (test_fakes.py checks that). The new one is written from
the source of 0.51 to 0.60, which was read and not run.
"""

import contextlib
import fcntl
import hashlib
import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

OLD_PUT = ["slug", "content", "allow_empty"]
NEW_PUT = [*OLD_PUT, "expected_revision", "request_id", "force"]
STARTER = ("get_page", "put_page", "search", "whoami", "add_timeline_entry")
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
        "pages": {},
        "links": [],
        "timeline": [],
        "takes": [],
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


def take_fault(state, operation, arguments):
    """The first planted fault that fits this call, if any."""
    for fault in state["faults"]:
        if fault["on"] in (operation, "*") and fault.get("slug", "") in str(arguments.get("slug", "")):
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


class Model:
    def __init__(self, state, source, *, remote, fault=None):
        self.state, self.source, self.remote, self.fault = state, source, remote, fault or {}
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
        for page in filter(None, (self.state["pages"].get(self.key(slug, source)) for source in sources)):
            if self.visible(page) and (include_deleted or not page["deleted_at"]):
                shown = {key: value for key, value in page.items() if self.new or key != "revision"}
                return shown | (
                    {"compiled_truth": TAKES.sub("", page["compiled_truth"])} if self.remote else {}
                )
        raise ToolError("page_not_found", f"Page not found: {slug}")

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

        match = re.match(r"---\n(.*?)\n---(?:\n|$)", content, re.S)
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
        page |= {
            "updated_at": datetime.now(UTC).isoformat(),
            "deleted_at": None,
            "revision": str(uuid.uuid4()),
        }
        pages[self.key(slug, page["source_id"])] = page
        if folder := self.state["sources"][self.source] or self.state["repo"]:
            Path(folder, slug).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, f"{slug}.md").write_text(content)
            return self.receipt(slug, body) | {
                "write_through": {"written": True, "path": f"{folder}/{slug}.md"}
            }
        return self.receipt(slug, body)

    def receipt(self, slug, body):
        receipt = {
            "slug": slug,
            "status": "created_or_updated",
            "chunks": 1,
            "auto_links": {"skipped": "remote"},
        }
        if not self.remote:
            self.state["links"] = [e for e in self.state["links"] if e["from_slug"] != slug or e["manual"]]
            targets = [to for to in re.findall(r"\[\[(.+?)\]\]", body) if self.key(to) in self.state["pages"]]
            self.state["links"] += [{"from_slug": slug, "to_slug": to, "manual": False} for to in targets]
            receipt["auto_links"] = {"created": len(targets), "removed": 0, "errors": 0, "unresolved": []}
        if re.search(r"(?m)^Access denied", body[:2048]):
            receipt |= {"chunks": 0, "chunk_skip_reason": "quarantined"}
        return receipt | ({"state": "committed"} if self.new else {})

    def op_delete_page(self, slug, **_):
        self.state["pages"][self.key(slug)]["deleted_at"] = datetime.now(UTC).isoformat()
        return {"status": "soft_deleted", "slug": slug}

    def op_search(self, query, limit=20, **_):
        words, rows = set(re.findall(r"\w+", query.lower())) - {"or"}, []
        for page in self.state["pages"].values():
            found = words & set(re.findall(r"\w+", f"{page['title']} {page['compiled_truth']}".lower()))
            alias = query.lower() in map(str.lower, page["frontmatter"].get("aliases", []))
            if (found or alias) and self.visible(page) and not page["deleted_at"]:
                title = "exact_title_match" if page["title"].lower() == query.lower() else "keyword_exact"
                row = {key: page[key] for key in ("slug", "title", "type", "source_id")}
                score = 1 if alias or found == words else 0.12 * len(found) / len(words)
                evidence = "alias_hit" if alias else title
                rows.append(
                    row | {"chunk_text": page["compiled_truth"][:2600], "score": score, "evidence": evidence}
                )
        return sorted(rows, key=lambda row: -row["score"])[:limit]

    def op_add_link(self, to, **edge):
        if not all(self.key(slug) in self.state["pages"] for slug in (edge["from"], to)):
            where = f"(source={self.source})"
            raise ToolError(
                "internal_error", f'addLink failed: page "{edge["from"]}" {where} or "{to}" {where} not found'
            )
        link = {"from_slug": edge["from"], "to_slug": to, "manual": True, "context": edge.get("context", "")}
        self.state["links"] += [] if link in self.state["links"] else [link]
        return {"status": "ok"}

    def op_remove_link(self, to, **edge):
        self.state["links"] = [
            e for e in self.state["links"] if (e["from_slug"], e["to_slug"]) != (edge["from"], to)
        ]
        return {"status": "ok"}

    def op_get_links(self, slug):
        return [edge for edge in self.state["links"] if edge["from_slug"] == slug]

    def op_get_backlinks(self, slug):
        return [edge for edge in self.state["links"] if edge["to_slug"] == slug]

    def op_get_timeline(self, slug, **_):
        return [event for event in self.state["timeline"] if event["slug"] == slug]

    def op_add_timeline_entry(self, **event):
        self.state["timeline"].append(event)  # With a folder gbrain too adds a repeat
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

    def op_takes_add(self, slug, weight, **take):
        self.needs_repo()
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
                return {"slug": slug, "row_num": row_num, "quality": quality}
        raise ToolError("not_found", f"No take {row_num} on {slug}.")


def as_result(model, operation, arguments):
    """A tool call's MCP result."""
    try:
        text = json.dumps(model.call(operation, arguments))
    except ToolError as error:
        return {"content": [{"type": "text", "text": json.dumps(error.body)}], "isError": True}
    text = text[: model.fault.get("cut")]
    return {"content": [{"type": "text", "text": text}, {"type": "text", "text": "A note in prose."}]}
