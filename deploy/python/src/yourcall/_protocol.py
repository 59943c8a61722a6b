"""The logic of both clients, with no I/O of its own.

An operation is a generator. It yields a step, and is sent that step's result or has its error thrown in.
`Client` performs the steps by blocking, and `AsyncClient` by awaiting.
"""

import ipaddress
import logging
import math
import os
import random
import time
import uuid
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from .decision import Decision
from .errors import ApiError, DecisionReplaced, QuestionAsked, StillOpen, Unavailable, YourcallError

log = logging.getLogger("yourcall")

DEFAULT_URL = "http://127.0.0.1:7433"
# Seconds. A poll ends before the minute after which many proxies drop a quiet connection.
LONG_POLL = 50.0
# Several decisions are polled in turn, so a question on one is seen while another is unanswered.
SHARED_POLL = 1.0
RESPONSE_TIME = 10.0
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 5.0


@dataclass(frozen=True)
class Sleep:
    seconds: float


T = TypeVar("T")
# A callable step is the caller's or an SDK's code. `AsyncClient` awaits what it returns, if it can be awaited.
Step = httpx.Request | Sleep | Callable[[], Any]
Operation = Generator[Step, Any, T]
QuestionHandler = Callable[[Decision, str], str | Awaitable[str]]


class Api:
    def __init__(
        self,
        url: str | None,
        token: str | None,
        run: str | None,
        project: str | None,
        on_question: QuestionHandler | None,
        retry_for: float,
    ) -> None:
        self.url = (url or os.environ.get("YOURCALL_URL") or DEFAULT_URL).rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise YourcallError("the server's URL must start with http:// or https://")
        self.token = (token or os.environ.get("YOURCALL_TOKEN", "")).strip()
        if not self.token:
            raise YourcallError("set YOURCALL_TOKEN or pass `token`; `yourcall token create --role ask` makes one")
        if not (self.token.isascii() and self.token.isprintable()):
            # Left to httpx, this would be retried, and logged with the token in it.
            raise YourcallError("the token holds characters that no token has")
        self.run = run or os.environ.get("YOURCALL_RUN") or None
        self.project = project or os.environ.get("YOURCALL_PROJECT") or None
        self.on_question = on_question
        self.retry_for = retry_for

    @property
    def is_loopback(self) -> bool:
        host = httpx.URL(self.url).host
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def submit(self, fields: Mapping[str, Any]) -> Operation[Decision]:
        defaults = {"run": self.run, "project": self.project, "request_id": f"python/{uuid.uuid4()}"}
        body = without_none(defaults) | without_none(fields)
        data = yield from self.send(lambda: self.request("POST", "", body=body), deadline_after(self.retry_for))
        return Decision.from_json(data, body.get("run"))

    def ask(self, fields: Mapping[str, Any], timeout: float | None) -> Operation[Decision]:
        decision = yield from self.submit(fields)
        (settled,) = yield from self.wait_all([decision], deadline_after(timeout), self.on_question)
        return settled

    def wait(self, target: Decision | str, timeout: float | None) -> Operation[Decision]:
        deadline = deadline_after(timeout)
        try:
            # What the caller holds may be old: since then it may have been revoked, or replied to.
            decision = yield from self.read(target, deadline)
        except Unavailable as error:
            if isinstance(target, Decision) and target.is_open:
                raise StillOpen([target]) from error
            raise
        (settled,) = yield from self.wait_all([decision], deadline, self.on_question)
        return settled

    def wait_all(
        self, decisions: Sequence[Decision], deadline: float, on_question: QuestionHandler | None
    ) -> Operation[list[Decision]]:
        latest = list(decisions)
        while waiting := [index for index, decision in enumerate(latest) if decision.is_open]:
            for index in waiting:
                yield from self.handle_question(latest[index], on_question)
            if time.monotonic() >= deadline:
                raise StillOpen([latest[index] for index in waiting])
            # A reply that was lost in an outage would not wake a long poll.
            replied = any(latest[index].pending_question is not None for index in waiting)
            poll = SHARED_POLL if replied or len(waiting) > 1 else LONG_POLL
            for index in waiting:
                started = time.monotonic()
                try:
                    latest[index] = yield from self.read(latest[index], deadline, poll)
                except Unavailable as error:
                    raise StillOpen([decision for decision in latest if decision.is_open]) from error
                if latest[index].is_open and time.monotonic() - started < FIRST_PAUSE:
                    # A server that is stopping ends each poll at once.
                    yield Sleep(FIRST_PAUSE)
        return latest

    def handle_question(self, decision: Decision, on_question: QuestionHandler | None) -> Operation[None]:
        question = decision.pending_question
        if question is None:
            return
        if on_question is None:
            raise QuestionAsked(decision, question)
        text = yield partial(on_question, decision, question)
        try:
            yield from self.change(decision, "reply", {"text": text})
        except ApiError as error:
            if error.code != "already_settled":
                raise
        except Unavailable:
            # The wait outlasts the outage, and then finds the question again.
            log.warning("could not reply on %s", decision.id)

    def read(
        self, target: Decision | str, deadline: float, poll: float = 0, *, peek: bool = False
    ) -> Operation[Decision]:
        decision_id, run = self.identify(target)

        def build() -> httpx.Request:
            wait = math.ceil(max(0, min(poll, deadline - time.monotonic())))
            query = {"run": run, "wait": wait, "peek": True if peek else None}
            if isinstance(target, Decision) and poll > 0:
                query["remarks"] = len(target.discussion)
            return self.request("GET", f"/{decision_id}", query=query, wait=wait)

        decision = Decision.from_json((yield from self.send(build, deadline)), run)
        if isinstance(target, Decision) and decision.created_at != target.created_at:
            raise DecisionReplaced(f"{target.id} is now another decision: the server's database was replaced")
        return decision

    def change(self, target: Decision | str, action: str, body: Mapping[str, Any]) -> Operation[Decision]:
        decision_id, run = self.identify(target)
        deadline = deadline_after(self.retry_for)
        if isinstance(target, Decision):
            # After a replaced database, the id may be someone else's question.
            yield from self.read(target, deadline, peek=True)
        query = {"run": run} if action == "cancel" else None
        build = partial(self.request, "POST", f"/{decision_id}/{action}", query=query, body=without_none(body))
        return Decision.from_json((yield from self.send(build, deadline)), run)

    def report_outcome(self, decision: Decision, ok: bool, detail: str | None) -> Operation[Decision]:
        body = {"round": decision.round, "result": "ok" if ok else "failed", "detail": detail}
        return self.change(decision, "outcome", body)

    def identify(self, target: Decision | str) -> tuple[str, str | None]:
        """The id as a part of a path, and the run to read it in."""
        if isinstance(target, Decision):
            return quote(target.id, safe=""), target.run
        return quote(target, safe=""), self.run

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        wait: int = 0,
    ) -> httpx.Request:
        return httpx.Request(
            method,
            f"{self.url}/v1/decisions{path}",
            params=without_none(query or {}),
            json=body,
            headers={"Authorization": f"Bearer {self.token}"},
            extensions={"timeout": httpx.Timeout(RESPONSE_TIME, read=RESPONSE_TIME + wait).as_dict()},
        )

    def send(self, build: Callable[[], httpx.Request], deadline: float) -> Operation[dict[str, Any]]:
        """Retries until the deadline. Each try is built afresh, so that a poll asks only for the time that is left."""
        pause = FIRST_PAUSE
        while True:
            failure: Exception
            delay = pause * random.uniform(0.5, 1)
            try:
                response: httpx.Response = yield build()
            except httpx.TransportError as error:
                failure = error
            else:
                if response.is_success:
                    return decision_json(response)
                failure = api_error(response)
                if response.status_code != 429 and not response.is_server_error:
                    raise failure
                retry_after = response.headers.get("Retry-After", "")
                if retry_after.isdecimal():
                    delay = max(delay, int(retry_after))
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise Unavailable(f"the server is unavailable: {failure!r}") from failure
            if pause == FIRST_PAUSE:
                log.warning("the server is unavailable, retrying: %r", failure)
            yield Sleep(min(delay, remaining))
            pause = min(2 * pause, LONGEST_PAUSE)


def deadline_after(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def decision_json(response: httpx.Response) -> dict[str, Any]:
    try:
        data = response.json()
    except ValueError:
        data = None
    if not isinstance(data, dict) or "state" not in data:
        raise api_error(response)
    return data


def api_error(response: httpx.Response) -> ApiError:
    try:
        error = response.json()["error"]
        return ApiError(response.status_code, error["code"], error["message"])
    except (ValueError, LookupError, TypeError):
        message = f"a reply with status {response.status_code} is not yourcall's; check the URL and any proxy"
        return ApiError(response.status_code, "unexpected_reply", message)
