"""Starts a stock Firefox for Playwright, and relays WebDriver BiDi between the two.

Playwright counts on two things that Firefox does not have yet, and the relay makes up for them: a
command for the colour scheme (so pages in Firefox are always light), and an id for each download.
"""

import asyncio
import json
import re
import socket
import sys

import aiohttp
from aiohttp import web

UNKNOWN = "emulation.setMediaFeaturesOverride"
LISTENING = "WebDriver BiDi listening on"


async def relay(request, address):
    playwright = web.WebSocketResponse(max_msg_size=0)
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(address + request.path, max_msg_size=0) as firefox,
        asyncio.TaskGroup() as tasks,
    ):

        async def answers():
            async for message in firefox:
                said = json.loads(message.data)
                if said.get("method", "").startswith("browsingContext.download"):
                    said["params"].setdefault("download", said["params"]["url"])
                await playwright.send_json(said)
            await playwright.close()

        await playwright.prepare(request)
        tasks.create_task(answers())
        async for message in playwright:
            command = json.loads(message.data)
            if command["method"] == UNKNOWN:
                await playwright.send_json({"type": "success", "id": command["id"], "result": {}})
            else:
                await firefox.send_str(message.data)
    return playwright


async def main(command):
    firefox = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    async for line in firefox.stderr:
        if found := re.search(rf"{LISTENING} (\S+)", line.decode(errors="replace")):
            server = web.Server(lambda request, address=found[1]: relay(request, address))
            listener = socket.create_server(("127.0.0.1", 0))
            await asyncio.get_running_loop().create_server(server, sock=listener)
            line = f"{LISTENING} ws://127.0.0.1:{listener.getsockname()[1]}\n".encode()
        sys.stderr.buffer.write(line)
        sys.stderr.flush()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
