"""The two clients. They only perform the steps that `_protocol` decides on."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine, Generator, Mapping, Sequence
from functools import cache
from ssl import SSLContext
from typing import Any, TypeVar

import httpx

from ._protocol import Api, Operation, QuestionHandler, Sleep, Step
from .decision import Decision

T = TypeVar("T")
Options = Sequence[str | Mapping[str, Any]]


@cache
def _tls() -> SSLContext:
    # Loading the certificates takes longer than a request does.
    return httpx.create_ssl_context()


class Client:
    """Each call has a connection of its own, so there is nothing to close, and threads can share a client."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        run: str | None = None,
        project: str | None = None,
        on_question: Callable[[Decision, str], str] | None = None,
        retry_for: float = 60,
    ) -> None:
        self._api = Api(url, token, run, project, on_question, retry_for)

    def ask(self, question: str, options: Options = (), *, timeout: float | None = None, **fields: Any) -> Decision:
        """Asks, and waits until it is no longer open. `fields` are the request's other fields."""
        return self._perform(self._api.ask({**fields, "question": question, "options": options or None}, timeout))

    def approve(self, question: str, *, timeout: float | None = None, **fields: Any) -> Decision:
        """Asks for approval, and waits. The result is true only if it was approved."""
        return self._perform(self._api.ask({**fields, "question": question, "kind": "approval"}, timeout))

    def submit(self, question: str, options: Options = (), **fields: Any) -> Decision:
        """Asks without waiting."""
        return self._perform(self._api.submit({**fields, "question": question, "options": options or None}))

    def wait(self, decision: Decision | str, *, timeout: float | None = None) -> Decision:
        """Waits until it is no longer open."""
        return self._perform(self._api.wait(decision, timeout))

    def cancel(self, decision: Decision | str) -> Decision:
        """Withdraws it. An approval stays open while other runs wait for it."""
        return self._perform(self._api.change(decision, "cancel", {}))

    def reply(self, decision: Decision | str, text: str) -> Decision:
        """Replies to a person's question."""
        return self._perform(self._api.change(decision, "reply", {"text": text}))

    def report_outcome(self, decision: Decision, *, ok: bool, detail: str | None = None) -> Decision:
        """Says whether the answer worked. A failure opens a new round."""
        return self._perform(self._api.report_outcome(decision, ok, detail))

    def _perform(self, operation: Operation[T]) -> T:
        with httpx.Client(verify=_tls(), trust_env=not self._api.is_loopback) as http:
            try:
                step = next(operation)
                while True:
                    try:
                        result = self._perform_step(http, step)
                    except httpx.TransportError as error:
                        step = operation.throw(error)
                    else:
                        step = operation.send(result)
            except StopIteration as finished:
                value: T = finished.value
                return value

    @staticmethod
    def _perform_step(http: httpx.Client, step: Step) -> Any:
        if isinstance(step, httpx.Request):
            return http.send(step)
        if isinstance(step, Sleep):
            time.sleep(step.seconds)
            return None
        try:
            return step()
        except StopIteration as error:
            # `_perform` would take it for the operation's end, and return None as the result.
            raise RuntimeError("a callback raised StopIteration") from error


class _MustAwait(Coroutine[Any, Any, Decision]):
    """A coroutine with no truth value. A plain one is true, so a forgotten `await` would read as approval."""

    def __init__(self, coroutine: Coroutine[Any, Any, Decision]) -> None:
        self._coroutine = coroutine

    def __bool__(self) -> bool:
        self.close()
        raise TypeError("await this call before testing its result")

    def __await__(self) -> Generator[Any, None, Decision]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()


class AsyncClient:
    """`Client` for asyncio. `on_question` may be a coroutine function."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        run: str | None = None,
        project: str | None = None,
        on_question: QuestionHandler | None = None,
        retry_for: float = 60,
    ) -> None:
        self._api = Api(url, token, run, project, on_question, retry_for)

    async def ask(
        self, question: str, options: Options = (), *, timeout: float | None = None, **fields: Any
    ) -> Decision:
        """Asks, and waits until it is no longer open. `fields` are the request's other fields."""
        return await self._perform(self._api.ask({**fields, "question": question, "options": options or None}, timeout))

    def approve(self, question: str, *, timeout: float | None = None, **fields: Any) -> Coroutine[Any, Any, Decision]:
        """Asks for approval, and waits. The awaited result is true only if it was approved."""
        return _MustAwait(self._perform(self._api.ask({**fields, "question": question, "kind": "approval"}, timeout)))

    async def submit(self, question: str, options: Options = (), **fields: Any) -> Decision:
        """Asks without waiting."""
        return await self._perform(self._api.submit({**fields, "question": question, "options": options or None}))

    def wait(self, decision: Decision | str, *, timeout: float | None = None) -> Coroutine[Any, Any, Decision]:
        """Waits until it is no longer open."""
        return _MustAwait(self._perform(self._api.wait(decision, timeout)))

    async def cancel(self, decision: Decision | str) -> Decision:
        """Withdraws it. An approval stays open while other runs wait for it."""
        return await self._perform(self._api.change(decision, "cancel", {}))

    async def reply(self, decision: Decision | str, text: str) -> Decision:
        """Replies to a person's question."""
        return await self._perform(self._api.change(decision, "reply", {"text": text}))

    async def report_outcome(self, decision: Decision, *, ok: bool, detail: str | None = None) -> Decision:
        """Says whether the answer worked. A failure opens a new round."""
        return await self._perform(self._api.report_outcome(decision, ok, detail))

    async def _perform(self, operation: Operation[T]) -> T:
        async with httpx.AsyncClient(verify=_tls(), trust_env=not self._api.is_loopback) as http:
            try:
                step = next(operation)
                while True:
                    try:
                        result = await self._perform_step(http, step)
                    except httpx.TransportError as error:
                        step = operation.throw(error)
                    else:
                        step = operation.send(result)
            except StopIteration as finished:
                value: T = finished.value
                return value

    @staticmethod
    async def _perform_step(http: httpx.AsyncClient, step: Step) -> Any:
        if isinstance(step, httpx.Request):
            return await http.send(step)
        if isinstance(step, Sleep):
            await asyncio.sleep(step.seconds)
            return None
        result = step()
        return await result if inspect.isawaitable(result) else result
