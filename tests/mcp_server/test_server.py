import asyncio
import json
import os
import re

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support import TEAMLORE, Server, posix_only, write_notes


def test_the_official_sdk_client_can_use_every_tool(repo):
    async def talk():
        server = StdioServerParameters(command=TEAMLORE, args=["mcp"], cwd=repo.path, env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:

            async def call(tool, **arguments):
                return (await session.call_tool(tool, arguments)).content[0].text

            await session.initialize()
            assert {"brief", "search", "read", "remember"} <= {tool.name for tool in (await session.list_tools()).tools}
            saved = re.search(r"\[(\w+)\]", await call("remember", text="Stripe sends webhooks twice", type="gotcha"))[
                1
            ]
            assert saved in await call("search", query="webhook")
            assert saved in await call("brief", topic="stripe webhooks")
            assert "Stripe sends webhooks twice" in await call("read", id=saved)

    asyncio.run(talk())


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
        assert server.request("server/discover")["error"]["code"] == -32601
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
