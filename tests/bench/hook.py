"""How long the hook that `init` installs adds to a tool call: python tests/bench/hook.py BINARY"""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CALLS = 300


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def measure(label, command, folder, env):
    call = {"session_id": "s1", "cwd": folder, "hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {}}
    times = []
    for _ in range(CALLS):
        began = time.perf_counter()
        printed = subprocess.check_output(["/bin/sh", "-c", command], input=json.dumps(call), text=True, env=env)
        times.append((time.perf_counter() - began) * 1000)
        assert printed == "", printed
    percentiles = statistics.quantiles(times, n=100)
    print(f"{label}: median {percentiles[49]:.1f} ms, 99th percentile {percentiles[98]:.1f} ms")


def main(binary, folder):
    Path(folder, "yourcall").symlink_to(binary)
    env = {"PATH": f"{folder}:/usr/bin:/bin", "YOURCALL_DATA_DIR": folder, "YOURCALL_LISTEN": free_address()}
    subprocess.run([binary, "init", "claude-code", folder], env=env, check=True, capture_output=True)
    hooks = json.loads(Path(folder, ".claude/settings.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]

    with subprocess.Popen([binary, "serve"], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            next(line for line in server.stdout if b"listening" in line)
            measure("with the server", command, folder, env)
            assert b"working" in subprocess.check_output([binary, "agents"], env=env)
        finally:
            server.terminate()
    measure("with the server stopped", command, folder, env)


with tempfile.TemporaryDirectory() as scratch:
    main(Path(sys.argv[1]).resolve(), scratch)
