"""Plays with the second official MCP SDK. Its folder is first on this program's path."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def play(server, mode, names_its_episode):
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        briefing = (await client.call_tool("get_briefing")).structured_content
        if names_its_episode:
            briefing = (await client.call_tool("start_episode")).structured_content
        which = {"episode_id": briefing["episode_id"]} if names_its_episode else {}
        replies = [
            (
                await client.call_tool("triage_email", {"category": "spam", **which})
            ).structured_content
            for _ in range(3)
        ]
        return {
            "version": client.protocol_version,
            "read_only": [tool.name for tool in tools if tool.annotations.read_only_hint],
            "episodes": sorted({reply.get("episode_id") for reply in (briefing, *replies)}),
            "done": [reply.get("done") for reply in replies],
        }


async def main(url, *command):
    stdio = StdioServerParameters(
        command=command[0], args=list(command[1:]), env=json.load(sys.stdin)
    )
    clients = (
        [(url, "auto", False)] * 3 + [(url, "2026-07-28", True)] * 3 + [(stdio, "auto", False)]
    )
    print(json.dumps(await asyncio.gather(*(play(*client) for client in clients))))


asyncio.run(main(*sys.argv[1:]))
