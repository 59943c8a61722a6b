"""A LangGraph graph whose interrupt() becomes a card, and which a webhook resumes in a new process.

python graph.py advance THREAD    runs the thread until it ends, or until it waits for a person
python graph.py listen PORT       takes yourcall's webhooks, and advances their threads
"""

import os
import subprocess
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from standardwebhooks.webhooks import Webhook, WebhookVerificationError
from yourcall import NotAnswered, QuestionAsked, StillOpen
from yourcall.langgraph import AGENT, invoke

LARGEST_WEBHOOK = 8 * 1024 * 1024


class State(TypedDict, total=False):
    database: str


def choose(state: State) -> State:
    # A resumed node runs again from its start, so the card is posted by `invoke` and not here.
    request = {"question": "Which database?", "options": ["PostgreSQL", "SQLite"]}
    return {"database": interrupt(request)}


def migrate(state: State) -> State:
    print(f"migrating to {state['database']}", flush=True)
    return {}


def advance(thread: str) -> None:
    """Safe to repeat, as webhooks may be: it acts on the checkpoint and on the stored decisions."""
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    with SqliteSaver.from_conn_string(os.environ.get("CHECKPOINTS", "checkpoints.db")) as checkpoints:
        graph = StateGraph(State).add_sequence([choose, migrate]).add_edge(START, "choose").compile(checkpoints)
        # Input would start a thread that has ended afresh.
        is_new = graph.get_state(config).created_at is None
        try:
            invoke(graph, State() if is_new else None, config, timeout=0)
        except (StillOpen, QuestionAsked, NotAnswered) as waiting:
            print(waiting, flush=True)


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
