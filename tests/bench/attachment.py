"""What a 10 MiB attachment costs the server, and another team: python tests/bench/attachment.py BINARY"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SIZE = 10 * 1024 * 1024
shared = threading.Event()


class Slack(BaseHTTPRequestHandler):
    """Says yes to everything."""

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upload_url = f"http://{self.headers['Host']}/upload"
        reply = {"ok": True, "team_id": "T1", "ts": f"{time.time():.6f}", "file_id": "F1", "upload_url": upload_url}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())
        if "completeUpload" in self.path:
            shared.set()

    do_GET = do_POST

    def log_message(self, *_):
        pass


def files():
    yield "a picture", b"\x89PNG\r\n\x1a\n" + os.urandom(SIZE - 8)
    # Each step of cleaning it makes a copy.
    line = b"  \x1b[32m+\x1b[0m name = shop.example.com, and some more words to fill the line\r\n"
    yield "a coloured plan with a secret", b"url=postgres://app:hunter2@db\n" + line * (SIZE // len(line) - 1)


def peak_mib(server):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 1024


def measure(label, content, binary, slack, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    env = {
        "YOURCALL_DATA_DIR": folder,
        "YOURCALL_LISTEN": address,
        "YOURCALL_LOG": "error",
        "SLACK_BOT_TOKEN": "xoxb-bench",
        "SLACK_SIGNING_SECRET": "bench",
        "SLACK_API_URL": f"http://127.0.0.1:{slack.server_port}/api",
    }
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def run(*args):
        return subprocess.run([binary, *args], env=env, capture_output=True, text=True, check=False)

    def timed_ask(token):
        began = time.perf_counter()
        headers = {"Authorization": f"Bearer {token}"}
        opener.open(urllib.request.Request(f"http://{address}/v1/decisions", b'{"question": "Go?"}', headers)).read()
        took = (time.perf_counter() - began) * 1000
        time.sleep(0.015)
        return took

    with subprocess.Popen([binary, "serve"], env=env, stdout=subprocess.DEVNULL) as server:
        try:
            while run("team", "set", "default", "--channel", "slack:C1", "--owner", "slack:U1").returncode != 0:
                time.sleep(0.1)
            run("team", "create", "other")
            token = run("token", "create", "--team", "other", "--role", "ask").stdout.strip()
            run("approve", "Warm up?", "--no-wait")
            usual = max(timed_ask(token) for _ in range(50))
            before = peak_mib(server)

            Path(folder, "file").write_bytes(content)
            shared.clear()
            command = [binary, "approve", "Apply?", "--attach", f"{folder}/file", "--no-wait"]
            with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as asking:
                times = []
                while not shared.is_set():
                    assert asking.poll() in (None, 75), "the request was refused"
                    times.append(timed_ask(token))
            print(
                f"{label}: {peak_mib(server) - before:.1f} MiB more at the peak; "
                f"the slowest of {len(times)} other asks took {max(times):.0f} ms, and {usual:.0f} ms before"
            )
        finally:
            server.terminate()


with ThreadingHTTPServer(("127.0.0.1", 0), Slack) as fake:
    threading.Thread(target=fake.serve_forever, daemon=True).start()
    for name, bytes_of_file in files():
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, bytes_of_file, Path(sys.argv[1]).resolve(), fake, scratch)
