"""A real server for each test, and an owner who answers on it."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx
import pytest

PAGE = Path(__file__).parents[3] / "docs/python.md"
PATIENCE = 30


def until(check: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def background(work: Callable[[], Any]) -> Callable[[], Any]:
    """Returns a function that waits for the result. The thread is a daemon, so a failed test cannot hang the run."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 - the test's own thread raises it again.
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return lambda: future.result(PATIENCE)


def run_example(heading: str, **names: Any) -> None:
    section = PAGE.read_text().split(f"\n## {heading}\n")[1]
    code = section.split("```python\n")[1].split("```")[0]
    assert len([line for line in code.splitlines() if line]) <= 5
    exec(code, names)  # noqa: S102 - the manual's code is what is tested.


class Server:
    def __init__(self, folder: Path) -> None:
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{self.address}"
        self.folder = folder
        # Nothing is inherited, so that no chat token of the developer's reaches it.
        self.env = {"PATH": os.environ["PATH"], "YOURCALL_DATA_DIR": str(folder), "YOURCALL_URL": self.url}
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False)

    def start(self) -> None:
        self.process = subprocess.Popen(["yourcall", "serve", "--listen", self.address], env=self.env)
        until(self.is_ready)

    def is_ready(self) -> bool:
        assert self.process.poll() is None, "the server exited"
        try:
            return self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def command(self, line: str) -> str:
        return subprocess.check_output(["yourcall", *line.split()], env=self.env, text=True).strip()

    def add_owner(self) -> None:
        self.command("team set default --owner slack:U1 --policy-tokens true")
        token = self.command("token create --role answer --for slack:U1")
        self.http.headers["Authorization"] = f"Bearer {token}"

    def decisions(self, **query: str) -> list[dict[str, Any]]:
        return self.http.get("/v1/decisions", params=query).raise_for_status().json()["decisions"]

    def open_cards(self, count: int = 1) -> list[dict[str, Any]]:
        until(lambda: len(self.decisions(state="open")) == count)
        return self.decisions(state="open")

    def answer(self, option: str, card: dict[str, Any] | None = None, **fields: Any) -> None:
        card = card or self.open_cards()[0]
        self.http.post(f"/v1/decisions/{card['id']}/answer", json={"option": option, **fields}).raise_for_status()

    def discuss(self, card: dict[str, Any], text: str) -> None:
        self.http.post(f"/v1/decisions/{card['id']}/discuss", json={"text": text}).raise_for_status()

    def reply_on(self, card: dict[str, Any]) -> str:
        def replies() -> list[str]:
            decision = self.http.get(f"/v1/decisions/{card['id']}").json()
            return [remark["text"] for remark in decision["discussion"] if remark["from_asker"]]

        (reply,) = until(replies)
        return reply


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith(("YOURCALL_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)


@pytest.fixture
def server(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Server]:
    server = Server(tmp_path / "data")
    try:
        server.start()
        server.add_owner()
        monkeypatch.setenv("YOURCALL_URL", server.url)
        monkeypatch.setenv("YOURCALL_TOKEN", (server.folder / "ask.token").read_text())
        yield server
    finally:
        server.kill()
        server.http.close()


@pytest.fixture
def fake() -> Iterator[Callable[..., str]]:
    """Starts loopback servers that give each POST's body to a function, which returns a status and a body."""
    started = []

    def start(respond: Callable[[bytes], tuple[int, str]]) -> str:
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                status, body = respond(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(body.encode())

        listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        started.append(listener)
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{listener.server_port}"

    yield start
    for listener in started:
        listener.shutdown()
        listener.server_close()
