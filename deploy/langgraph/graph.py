"""A LangGraph graph whose interrupt() becomes a card, and which a webhook resumes in a new process.

python graph.py advance THREAD    runs the thread until it ends, or until it waits for a person
python graph.py listen PORT       takes yourcall's webhooks, and advances their threads
"""

import hashlib
import json
import os
import subprocess
import sys
import urllib.request
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Interrupt, interrupt
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

AGENT = "langgraph"
LARGEST_WEBHOOK = 8 * 1024 * 1024


class State(TypedDict, total=False):
    database: str


def choose(state: State) -> State:
    # A resumed node runs again from its start, so the card is posted by `advance` and not here.
    request = {"question": "Which database?", "options": ["PostgreSQL", "SQLite"]}
    return {"database": interrupt(request)}


def migrate(state: State) -> State:
    print(f"migrating to {state['database']}", flush=True)
    return {}


def ask(thread: str, pending: Interrupt) -> dict[str, Any]:
    """The interrupt's decision. Asking again returns the same one, as it then stands."""
    # Parallel interrupts can share an id, so the payload is part of the key.
    key = json.dumps([thread, pending.id, pending.value], sort_keys=True).encode()
    origin = {"run": thread, "agent": AGENT, "request_id": f"{AGENT}/{hashlib.sha256(key).hexdigest()}"}
    request = urllib.request.Request(
        f"{os.environ['YOURCALL_URL'].rstrip('/')}/v1/decisions",
        data=json.dumps(pending.value | origin).encode(),
        headers={"Authorization": f"Bearer {os.environ['YOURCALL_TOKEN']}"},
    )
    with urllib.request.urlopen(request, timeout=30) as reply:
        decision: dict[str, Any] = json.load(reply)
    return decision


def advance(thread: str) -> None:
    """Safe to repeat, as webhooks may be: it acts on the checkpoint and on the stored decisions."""
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    with SqliteSaver.from_conn_string(os.environ.get("CHECKPOINTS", "checkpoints.db")) as checkpoints:
        graph = StateGraph(State).add_sequence([choose, migrate]).add_edge(START, "choose").compile(checkpoints)
        state = graph.get_state(config)
        if state.created_at is None:
            graph.invoke(State(), config)
        elif state.next and not state.interrupts:
            graph.invoke(None, config)
        while pending := graph.get_state(config).interrupts:
            decisions = {each.id: ask(thread, each) for each in pending}
            answers = {key: each["resolution"] for key, each in decisions.items() if each["resolution"]}
            if not answers:
                print(", ".join(f"{each['id']} is {each['state']}" for each in decisions.values()), flush=True)
                return
            graph.invoke(Command(resume={key: it["label"] or it["custom"] for key, it in answers.items()}), config)


class Receiver(BaseHTTPRequestHandler):
    """Takes one webhook at a time, so no thread is advanced twice at once."""

    timeout = 10

    def do_POST(self) -> None:
        self.send_response(self.receive())
        self.end_headers()

    def receive(self) -> HTTPStatus:
        try:
            body = self.rfile.read(min(max(int(self.headers["Content-Length"] or 0), 0), LARGEST_WEBHOOK))
            event = Webhook(os.environ["WEBHOOK_SECRET"]).verify(body, dict(self.headers))
        except (WebhookVerificationError, ValueError):
            return HTTPStatus.UNAUTHORIZED
        if event["type"] != "decision.resolved" or event["data"].get("agent") != AGENT:
            return HTTPStatus.NO_CONTENT
        resumed = subprocess.run([sys.executable, __file__, "advance", event["data"]["run"]], check=False)
        # After any status but 2xx, yourcall sends the webhook again.
        return HTTPStatus.NO_CONTENT if resumed.returncode == 0 else HTTPStatus.INTERNAL_SERVER_ERROR


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["advance", name]:
            advance(name)
        case ["listen", port]:
            HTTPServer(("127.0.0.1", int(port)), Receiver).serve_forever()
        case _:
            sys.exit(__doc__)
