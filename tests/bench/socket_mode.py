"""Round trips through Slack's Socket Mode, against a fake Slack: python socket_mode.py PATH_TO_YOURCALL

A round trip is an ask, its card, a long poll, a click through the one socket, the answer and the card's edit. Needs Linux.
"""

import asyncio
import itertools
import json
import os
import socket
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from aiohttp import ClientSession, TCPConnector, web

AT_ONCE, TURNS, SECONDS = 64, 5, 5


class Slack:
    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.arrivals = defaultdict(asyncio.Queue)
        self.link = asyncio.Future()

    async def call(self, request):
        method = request.match_info["method"]
        if method == "chat.postMessage":
            buttons = [
                it
                for block in (await request.json())["blocks"]
                if block["type"] == "actions"
                for it in block["elements"]
            ]
            name = buttons[0]["value"].split(":")[0]
            self.arrivals[name].put_nowait(buttons)
            return web.json_response({"ok": True, "ts": f"1.{name[2:]}"})
        if method == "chat.update":
            self.arrivals[(await request.json())["ts"]].put_nowait(None)
        return web.json_response({"ok": True, "team_id": "T1", "url": f"ws://{self.host}/socket"})

    async def converse(self, request):
        link = web.WebSocketResponse()
        await link.prepare(request)
        await link.send_json({"type": "hello"})
        self.link.set_result(link)
        async for _ in link:
            pass
        return link


async def round_trip(slack, api, serial):
    channel, choice = f"C{serial % AT_ONCE}", serial % 3
    question = {"question": f"Which database should service {serial} use?", "channel": f"slack:{channel}"}
    question |= {"options": ["PostgreSQL", "SQLite", "MongoDB"], "recommendation": {"option": "postgresql"}}
    name = (await (await api.post("/v1/decisions", json=question)).json())["id"]
    buttons, message = await slack.arrivals[name].get(), f"1.{name[2:]}"
    click = {
        "type": "block_actions",
        "team": {"id": "T1"},
        "user": {"id": "U1", "team_id": "T1"},
        "channel": {"id": channel},
    }
    click |= {
        "container": {"type": "message", "message_ts": message, "channel_id": channel},
        "actions": [buttons[choice]],
    }
    envelope = {"envelope_id": name, "type": "interactive", "payload": click}
    reply, _ = await asyncio.gather(api.get(f"/v1/decisions/{name}?wait=30"), slack.link.result().send_json(envelope))
    assert (await reply.json())["resolution"]["number"] == choice + 1
    await slack.arrivals[message].get()


async def measure(slack, api, pid):
    def cpu_seconds():
        fields = Path(f"/proc/{pid}/stat").read_text().split(") ")[-1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    async def pipeline(until):
        for count in itertools.count():
            if time.monotonic() > until:
                return count
            await asyncio.wait_for(round_trip(slack, api, next(serials)), 15)

    serials, turns = itertools.count(), []
    for _ in range(TURNS + 1):
        began, cpu, own = time.monotonic(), cpu_seconds(), time.process_time()
        trips = sum(await asyncio.gather(*(pipeline(began + SECONDS) for _ in range(AT_ONCE))))
        took = time.monotonic() - began
        turns.append((trips / took, trips / (cpu_seconds() - cpu), 100 * (time.process_time() - own) / took))
    medians = (round(statistics.median(figures)) for figures in zip(*turns[1:]))
    print(json.dumps(dict(zip(("per second", "per CPU-second", "driver's % of a core"), medians))))


async def main(binary, folder):
    slack, routes = Slack(), web.Application()
    routes.add_routes([web.route("*", "/api/{method}", slack.call), web.get("/socket", slack.converse)])
    runner = web.AppRunner(routes, access_log=None)
    await runner.setup()
    await web.SockSite(runner, slack.listener).start()
    env = {"SLACK_API_URL": f"http://{slack.host}/api", "SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1"}
    env |= {
        "YOURCALL_DATA_DIR": folder,
        "YOURCALL_LISTEN": "127.0.0.1:0",
        "YOURCALL_LIMITS__REQUESTS_PER_SECOND": "1000000",
    }
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.DEVNULL}
    server = await asyncio.create_subprocess_exec(binary, "serve", env=env, **pipes)
    try:
        url = (await server.stdout.readline()).decode().split()[-1]
        headers = {"authorization": "Bearer " + Path(folder, "admin.token").read_text().strip()}
        async with ClientSession(url, headers=headers, connector=TCPConnector(limit=0), raise_for_status=True) as api:
            team = {"channels": [{"channel": f"slack:C{n}"} for n in range(AT_ONCE)], "owners": ["slack:U1"]}
            team["undo"] = "0s"
            await api.patch("/v1/teams/default", json=team)
            await slack.link
            await measure(slack, api, server.pid)
    finally:
        server.kill()
        await runner.cleanup()


with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as data:
    asyncio.run(main(sys.argv[1], os.path.abspath(data)))
