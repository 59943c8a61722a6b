"""Drives `yourcall mcp` and the server's /mcp with the official SDK's client, in both protocol revisions."""

import asyncio
import os
import subprocess
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def stdio():
    return StdioServerParameters(command="yourcall", args=["mcp"], env=dict(os.environ))


def http():
    token = Path(os.environ["YOURCALL_DATA_DIR"], "ask.token").read_text().strip()
    client = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}", "Yourcall-Project": "shop"}, timeout=60)
    return streamable_http_client(f"http://{os.environ['YOURCALL_LISTEN']}/mcp", http_client=client)


async def session(transport, mode, revision):
    key = f"{transport.__name__}_{mode}"
    async with Client(transport(), mode=mode) as client:
        assert client.protocol_version == revision, client.protocol_version
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names == {"ask", "ask_batch", "wait", "recall", "reply", "report_outcome", "permission_prompt"}, names

        progress = []

        async def note(value, total, message):
            progress.append(value)

        request = {"question": "Which database?", "options": ["PostgreSQL", "SQLite"], "key": key, "wait_seconds": 2}
        if transport is http and mode == "auto":
            # The session before this one has had the same question answered, under another key.
            offered = await client.call_tool("ask", request)
            assert offered.content[0].text.startswith("NOT ASKED YET"), offered
            assert len(offered.structured_content["precedents"]) == 1, offered
        asked = await client.call_tool("ask", request, progress_callback=note)
        assert asked.content[0].text.startswith("NOT ANSWERED") and progress, (asked, progress)

        decision = asked.structured_content["id"]
        await asyncio.to_thread(subprocess.run, ["yourcall", "answer", decision, "2"], check=True)
        answered = await client.call_tool("wait", {"id": decision})
        assert answered.structured_content["resolution"]["option"] == "sqlite", answered
        assert "SQLite" in (await client.call_tool("recall", {"key": key})).content[0].text
        assert not (await client.call_tool("report_outcome", {"id": decision, "result": "ok"})).is_error
        assert (await client.call_tool("wait", {"id": "D-99"})).is_error
    print(revision, "works over", transport.__name__)


for each in stdio, http:
    asyncio.run(session(each, "legacy", "2025-11-25"))
    asyncio.run(session(each, "auto", "2026-07-28"))
