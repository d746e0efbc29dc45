import json

import pytest

from gstack import config
from gstack.store import db
from gstack.text import digest
from test.fakes import server
from test.fakes.brains import free_port, use_oauth, use_url
from test.fakes.fixtures import (
    NAMES,
    PLAN,
    REJECTED,
    SLUG,
    THROTTLED,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    state_of,
)


def test_a_plain_json_reply_works_like_an_event_stream(fake, save):
    fake("http").server.plain_json = True
    assert state_of(save()) == VERIFIED


def test_an_oauth_token_is_kept_between_commands_and_renewed_when_refused(fake, save, gstack, home):
    brain = fake("http")
    use_oauth(home, brain.server.origin)
    assert state_of(save()) == VERIFIED
    assert gstack("get", SLUG).status == 0
    assert brain.server.minted == 1
    assert db.path().stat().st_mode & 0o777 == 0o600
    brain.server.tokens.clear()
    assert gstack("get", SLUG).status == 0
    assert brain.server.minted == 2


def test_a_wrong_client_secret_and_a_spent_token_quota(fake, save, home):
    brain = fake("http")
    use_oauth(home, brain.server.origin, secret="wrong-secret-77")
    result = save()
    assert state_of(result) == REJECTED
    assert "wrong-secret-77" not in str(result)
    brain.fault("token", http=429, headers={"Retry-After": 882})
    assert state_of(save()) == THROTTLED


@pytest.mark.parametrize(
    ("fault", "state", "said"),
    [
        ({"http": 401}, REJECTED, "HTTP 401"),
        ({"error": "insufficient_scope"}, REJECTED, "scopes read and write"),
        ({"error": "unknown_operation"}, REJECTED, "--surface full"),
        ({"http": 429, "headers": {"Retry-After": 7}}, THROTTLED, "for 7 s"),
        ({"http": 503}, UNAVAILABLE, "HTTP 503"),
        ({"http": 502}, UNVERIFIED, "HTTP 502"),
        ({"error": "oops", "message": f"bad {server.TOKEN}"}, UNAVAILABLE, "bad [token]"),
    ],
)
def test_each_refusal_has_its_own_outcome(fake, save, fault, state, said):
    brain = fake("http")
    brain.fault("put_page", **fault)
    result = save()
    assert state_of(result) == state
    assert said in result["stderr"].splitlines()[-1]
    assert server.TOKEN not in str(result)
    assert len(brain.calls("put_page")) == 1


def test_a_new_plan_with_two_new_names_asks_nothing_that_it_knows(fake, save):
    brain = fake("http")
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    assert brain.calls("whoami") == []
    assert brain.calls("get_timeline") == []
    assert len(brain.calls("get_links")) == 1


def test_a_lost_reply_is_settled_by_the_readback(fake, save):
    fake("http").fault("put_page", hang_up=True)
    assert state_of(save()) == VERIFIED


def test_a_token_follows_no_redirect(fake, save):
    brain = fake("http")
    elsewhere = f"http://127.0.0.1:{free_port()}/mcp"
    brain.fault("*", http=307, headers={"Location": elsewhere})
    result = save()
    assert state_of(result) == REJECTED
    assert len(brain.calls()) == 1
    assert "redirects" in result["stderr"]


def test_nothing_goes_over_plain_http_beyond_loopback(save, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("a request was made"))
    use_url("http://brain.invalid/mcp", "token-1", monkeypatch)
    result = save()
    assert state_of(result) == REJECTED
    assert "plain HTTP" in result["stderr"]


def test_a_proxy_never_sees_a_loopback_request(fake, save, monkeypatch):
    fake("http")
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    assert state_of(save()) == VERIFIED


def test_credentials_in_a_url_are_never_printed(save, gstack, monkeypatch):
    use_url(f"http://me:hunter2x9@127.0.0.1:{free_port()}/mcp?key=hunter2x9", "t", monkeypatch)
    assert "hunter2x9" not in str(
        [save(), gstack("doctor"), gstack("config", "list"), gstack("outbox", "list")]
    )


@pytest.mark.parametrize(("writes_to", "asked"), [("default", "team"), ("team", "default")])
def test_a_credential_for_another_source_writes_nowhere(fake, save, writes_to, asked):
    brain = fake("http")
    brain.set(sources={"default": None, "team": None})
    brain.server.source = writes_to
    result = save(PLAN, *NAMES, "--source", asked)
    assert state_of(result) == REJECTED
    assert brain.slugs() == []
    assert f"'{writes_to}', not '{asked}'" in result["stderr"].splitlines()[-1]
    assert save()["source"] == writes_to


def test_a_narrow_surface_still_spares_a_private_page(fake, save):
    brain = fake("http")
    brain.set(surface="starter")
    brain.put(SLUG, "---\nvisibility: private\n---\nMine.")
    result = save(PLAN, *NAMES)
    assert state_of(result) == VERIFIED
    assert brain.page(SLUG)["text"] == "Mine."
    assert result["links"]["unresolved"] == ["entities/renee-example", "entities/acme-freight"]


def test_a_page_that_was_made_private_is_not_published_again(fake, save):
    brain = fake("http")
    save()
    brain.put(SLUG, "---\nvisibility: private\n---\nNow private.")
    assert state_of(save()) == REJECTED
    assert brain.slugs() == [f"default:{SLUG}"]


def test_takes_that_a_put_would_erase_stop_it(fake, save, tmp_path):
    brain = fake("http")
    brain.set(repo=str(tmp_path))
    save()
    brain.call("takes_add", slug=SLUG, claim="Ships", weight=0.5)
    assert state_of(save("Second.")) == REJECTED


@pytest.mark.parametrize("moved", [False, True])
def test_claude_codes_entry_gives_the_url_and_the_token(fake, save, home, monkeypatch, moved):
    brain = fake("http")
    config.put("brain_url", "")
    monkeypatch.setenv("GSTACK_BRAIN_TOKEN", "for-another-brain")
    monkeypatch.setenv("MY_TOKEN", server.TOKEN)
    if moved:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "bin"))
    entry = {"type": "http", "url": brain.server.url, "headers": {"Authorization": "Bearer ${MY_TOKEN}"}}
    (home / ("bin" if moved else "") / ".claude.json").write_text(
        json.dumps({"mcpServers": {"gbrain": entry}})
    )
    assert state_of(save()) == VERIFIED


@pytest.mark.parametrize(
    "line",
    [
        'bearer_token = "{token}"',
        'bearer_token_env_var = "MY_TOKEN"',
        'http_headers = {{ Authorization = "Bearer {token}" }}',
        'env_http_headers = {{ authorization = "MY_HEADER" }}',
    ],
)
def test_codexs_entry_gives_the_url_and_the_token(fake, save, home, monkeypatch, line):
    brain = fake("http")
    config.put("brain_url", "")
    monkeypatch.delenv("GSTACK_BRAIN_TOKEN")
    monkeypatch.setenv("MY_TOKEN", server.TOKEN)
    monkeypatch.setenv("MY_HEADER", f"Bearer {server.TOKEN}")
    (home / ".codex").mkdir()
    entry = f'[mcp_servers.gbrain]\nurl = "{brain.server.url}"\n{line.format(token=server.TOKEN)}\n'
    (home / ".codex" / "config.toml").write_text(entry)
    assert state_of(save()) == VERIFIED


@pytest.mark.parametrize(
    ("reference", "exported"),
    [
        (f"${{MY_TOKEN:-{server.TOKEN}}}", {}),
        (f"${{MY_TOKEN:-{server.TOKEN}}}", {"MY_TOKEN": ""}),
        ("${MY_TOKEN:-wrong}", {"MY_TOKEN": server.TOKEN}),
        ("${MY_TOKEN}", {"GSTACK_BRAIN_TOKEN": server.TOKEN}),
    ],
)
def test_variables_in_claude_codes_entry_may_have_defaults(
    fake, save, home, monkeypatch, reference, exported
):
    brain = fake("http")
    config.put("brain_url", "")
    monkeypatch.delenv("GSTACK_BRAIN_TOKEN")
    for name, value in exported.items():
        monkeypatch.setenv(name, value)
    entry = {
        "url": f"${{ORIGIN:-{brain.server.origin}}}/mcp",
        "headers": {"Authorization": f"Bearer {reference}"},
    }
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"gbrain": entry}}))
    assert state_of(save()) == VERIFIED


def test_a_reply_is_found_among_other_events(fake, connected):
    page = {"slug": SLUG, "title": "Limits", "compiled_truth": "Found."}
    result = json.dumps({"content": [{"text": json.dumps(page)}]})
    events = [
        ": keep-alive",
        'data: {"method": "notifications/message"}',
        f'data:{{"id": 1,\r\ndata: "result": {result}}}',
    ]
    stream = "".join(f"{event}\r\n\r\n" for event in events)
    fake("http").fault("get_page", http=200, body=stream, headers={"content-type": "text/event-stream"})
    with connected() as client:
        assert client.get(SLUG).text == "Found."


@pytest.mark.periodic
def test_oauth_scopes_and_sources_on_a_real_server(real, save, gstack, home, monkeypatch):
    brain = real("pglite")
    brain.run("sources", "add", "team")
    printed = brain.run(
        "auth", "register-client", "planner", "--scopes", "read write", "--source", "team"
    ).split()
    client, secret = (
        next(word for word in printed if word.startswith(start)) for start in ("gbrain_cl", "gbrain_cs")
    )
    brain.serve_http(monkeypatch, scopes="read")
    assert "scopes read and write" in save()["stderr"]
    monkeypatch.setenv("GSTACK_BRAIN_TOKEN", "wrong")
    assert "HTTP 401" in save()["stderr"]
    settings = (home / ".gbrain" / "config.json").read_text()
    use_oauth(home, brain.url.removesuffix("/mcp"), client, secret)
    assert gstack("config", "endpoint-hash").out.strip() == digest(brain.url, 8)
    assert state_of(save(PLAN, "--source", "default")) == REJECTED
    result = save(PLAN, *NAMES)
    assert state_of(result) == VERIFIED
    assert result["source"] == "team"
    (home / ".gbrain" / "config.json").write_text(settings)
    assert brain.page(SLUG, source="team")["source_id"] == "team"
    assert brain.page(SLUG, source_id="default") is None
