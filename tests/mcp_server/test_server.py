import asyncio
import json
import os
import re

import pytest
from mcp import Client, StdioServerParameters, types
from support import TEAMLORE, Server, posix_only, write_notes

META = "io.modelcontextprotocol/"


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_sdk_client_can_use_every_tool_in_the_folder_that_it_names(repo, home, mode, version):
    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=repo.path.as_uri())])

    async def talk():
        server = StdioServerParameters(command=TEAMLORE, args=["mcp"], cwd=home, env=dict(os.environ))
        async with Client(server, mode=mode, list_roots_callback=roots) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert client.protocol_version == version
            assert {"brief", "search", "read", "remember"} <= {tool.name for tool in (await client.list_tools()).tools}
            reply = await call("remember", text="Stripe sends webhooks twice", type="gotcha")
            saved = re.search(r"\[(\w+)\]", reply)[1]
            assert saved in await call("search", query="webhook")
            assert saved in await call("brief", topic="stripe webhooks")
            assert "Stripe sends webhooks twice" in await call("read", id=saved)

    asyncio.run(talk())


def test_the_server_claims_only_versions_that_it_speaks(repo):
    with Server(repo.path) as server:
        for asked, agreed in (("2024-11-05", "2024-11-05"), ("2026-07-28", "2025-11-25"), (["x"], "2025-11-25")):
            assert server.request("initialize", protocolVersion=asked)["result"]["protocolVersion"] == agreed
        meta = {f"{META}protocolVersion": "2099-01-01", f"{META}clientCapabilities": {}}
        error = server.request("tools/list", _meta=meta)["error"]
        assert (error["code"], error["data"]["supported"][0]) == (-32022, "2026-07-28")
        assert server.request("tools/list", _meta={f"{META}protocolVersion": "2026-07-28"})["error"]["code"] == -32602


def test_a_call_that_waits_blocks_no_other_and_writes_nothing_once_cancelled(repo, lore, store):
    with Server(repo.path) as server:
        with store.place.lock():
            server.send(id="slow", method="tools/call", params={"name": "remember", "arguments": {"text": "Never"}})
            assert "No record" in server.call("search", query="anything")
            server.send(method="notifications/cancelled", params={"requestId": "slow"})
            assert server.request("ping")["result"] == {}
        server.call("remember", text="Afterwards")
    assert [record.title for record in lore.list()] == ["Afterwards"]


def test_the_task_tool_starts_no_check(repo, lore):
    checked, unchecked = lore.task_add("Build", checks="echo x > ran"), lore.task_add("Paint")
    with Server(repo.path) as server:
        assert "In your shell" in server.call("task", action="done", id=checked.id, fails=True)
        assert "waits for a person" in server.call("task", action="done", id=unchecked.id)
    assert lore.show(checked.id).status == "todo" and not (repo.path / "ran").exists()


def test_the_schemas_are_small_plain_and_annotated(repo):
    with Server(repo.path) as server:
        tools = server.request("tools/list")["result"]["tools"]
        assert len(json.dumps(tools)) + len(server.greeting["instructions"]) < 1500 * 4
    for tool in tools:
        assert tool["annotations"]["openWorldHint"] is False
        for field in tool["inputSchema"]["properties"].values():
            assert field["type"] in ("string", "integer", "boolean", "array")
            assert set(field) <= {"type", "description", "enum", "items"}


@posix_only
def test_only_protocol_reaches_stdout_whatever_git_does(repo, tmp_path):
    git = tmp_path / "bin" / "git"
    git.parent.mkdir()
    git.write_text("#!/bin/sh\necho noise\necho more >&2\ncat >/dev/null\n")
    git.chmod(0o755)
    repo.write(".lore/notes/broken.md", "---\n: [\n")
    with Server(repo.path, env={"PATH": f"{git.parent}:{os.environ['PATH']}"}) as server:
        for raw, code in ((b"{not json", -32700), (b"\xff\xfe", -32700), (b"7", -32600)):
            server.send(raw)
            assert server.receive()["error"]["code"] == code
        assert server.request("resources/list")["error"]["code"] == -32601
        assert server.request("tools/call", name="accept")["error"]["code"] == -32602
        server.send(method="notifications/cancelled")
        for request in (0, "a"):
            server.send(
                id=request, method="tools/call", params={"name": "remember", "arguments": {"text": f"N {request}"}}
            )
        assert [server.receive()["id"], server.receive()["id"]] == [0, "a"]
        assert "broken.md" in server.call("search", query="N")


@pytest.mark.slow
def test_the_server_ends_with_its_client_and_holds_no_lock(repo):
    servers = [Server(repo.path) for _ in range(20)]
    for n, server in enumerate(servers):
        server.send(id=5, method="tools/call", params={"name": "remember", "arguments": {"text": f"Note {n}"}})
        if n % 2:
            server.process.stdout.close()
        server.process.stdin.close()
    assert [server.process.wait(60) for server in servers] == [0] * 20
    repo.lore("note", "The lock is free")
    assert len(repo.json("list")) == 21


@pytest.mark.parametrize(("cues", "saved"), [(["a", "b"], "ab"), ('["a","b"]', "ab"), ("a, b", "ab"), (None, "")])
def test_loose_lists_are_coerced(repo, lore, cues, saved):
    with Server(repo.path) as server:
        server.call("remember", text="Text", cues=cues, private="false")
    assert (lore.list()[0].cues, lore.list()[0].source) == (list(saved), "store")


def test_unclear_arguments_are_refused_by_name(repo):
    write_notes(repo, 9)
    with Server(repo.path) as server:
        assert server.call("search", query="webhook", limit="5").count("observation") == 5
        assert "`limit`" in server.call("search", fails=True, query="x", limit=-1)
        assert "`all`" in server.call("search", fails=True, query="x", all="perhaps")
        assert "`query`" in server.call("search", fails=True)
        assert "`status`" in server.call("remember", fails=True, text="x", kind="decision", why="y", status="accepted")
        assert "reason" in server.call("remember", fails=True, text="x", kind="decision")


def test_no_reply_is_huge_and_each_says_how_to_get_the_rest(repo):
    write_notes(repo, 2000, "Note {n} about the webhook\n" + "word " * 100)
    body = "".join(f"Line {n} of the long note\n" for n in range(8000))
    repo.write(".lore/notes/long.md", f"---\nid: longnote\n---\n{body}")
    repo.write(".lore/notes/toolarge.md", "x" * 2**20)
    with Server(repo.path) as server:
        for reply in (server.call("search", query="webhook", limit=100_000), server.call("brief", budget=10**6)):
            assert len(reply.encode()) < 15_000
            assert re.search("(?i)left out", reply)
        assert "256 KiB" in server.call("read", fails=True, id="toolarge")
        read, offset = "", [None, 0]
        while offset:
            page = server.call("read", id="longnote", offset=offset[1])
            assert len(page.encode()) < 15_000
            read += "\n".join(line[2:] for line in page.split("\n") if line.startswith("> "))
            offset = re.search(r"offset (\d+)", page)
    assert read == body.strip()
