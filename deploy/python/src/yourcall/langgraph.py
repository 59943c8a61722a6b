"""Invokes a LangGraph graph, with a card for each `interrupt()`."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.types import Command, Interrupt, StateSnapshot

from ._protocol import Api, Operation, deadline_after
from .client import AsyncClient, Client
from .decision import Decision
from .errors import YourcallError

AGENT = "langgraph"
Graph = Pregel[Any, Any, Any, Any]


@dataclass(frozen=True)
class _GraphCalls:
    """A graph's blocking methods, or its async ones."""

    invoke: Callable[..., Any]
    get_state: Callable[..., Any]
    get_checkpoint: Callable[..., Any]


def invoke(
    graph: Graph,
    input: Any,
    config: RunnableConfig,
    *,
    client: Client | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Any:
    """`graph.invoke`, resumed until it ends. A thread that is part-way goes on from there, and `input` is not used."""
    client = client or Client()
    calls = _GraphCalls(partial(graph.invoke, **options), graph.get_state, _checkpointer(graph).get_tuple)
    return client._perform(_invoke(client._api, calls, input, config, timeout))


async def ainvoke(
    graph: Graph,
    input: Any,
    config: RunnableConfig,
    *,
    client: AsyncClient | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Any:
    """As `invoke`, for `graph.ainvoke`."""
    client = client or AsyncClient()
    calls = _GraphCalls(partial(graph.ainvoke, **options), graph.aget_state, _checkpointer(graph).aget_tuple)
    return await client._perform(_invoke(client._api, calls, input, config, timeout))


def _checkpointer(graph: Graph) -> BaseCheckpointSaver[Any]:
    if not isinstance(graph.checkpointer, BaseCheckpointSaver):
        raise YourcallError("compile the graph with a checkpointer, which interrupt() needs")
    return graph.checkpointer


def _invoke(api: Api, graph: _GraphCalls, input: Any, config: RunnableConfig, timeout: float | None) -> Operation[Any]:
    thread = str(config["configurable"]["thread_id"])
    # After the first step, a pinned checkpoint would rewind the thread at each resume.
    if config["configurable"].get("checkpoint_id"):
        raise YourcallError("the config must name a thread, and no checkpoint_id")
    state: StateSnapshot = yield partial(graph.get_state, config)
    if state.tasks:
        # New input would start the thread again, and leave its cards behind.
        input = None
    while True:
        result = yield partial(graph.invoke, input, config)
        pending = _interrupts(result)
        if not pending:
            return result
        if len({each.id for each in pending}) < len(pending):
            raise YourcallError("two interrupts share an id, so one's answer would resume both")
        state = yield partial(graph.get_state, config, subgraphs=True)
        decisions = []
        for each in pending:
            position = yield from _answers_so_far(graph, state, each)
            decisions.append((yield from api.submit(_request(thread, each, position, api.token))))
        settled = yield from api.wait_all(decisions, deadline_after(timeout), api.on_question)
        input = Command(resume={each.id: _value(decision) for each, decision in zip(pending, settled, strict=True)})


def _interrupts(result: Any) -> list[Interrupt]:
    if isinstance(result, Mapping):
        return list(result.get("__interrupt__", ()))
    # With version="v2", the result is an object.
    return list(getattr(result, "interrupts", ()))


def _answers_so_far(graph: _GraphCalls, state: StateSnapshot, pending: Interrupt) -> Operation[int]:
    """A node's interrupts all have one id. Without this count, a node that asks twice would get one answer twice."""
    for task in state.tasks:
        if all(each.id != pending.id for each in task.interrupts):
            continue
        if isinstance(task.state, StateSnapshot):
            return (yield from _answers_so_far(graph, task.state, pending))
        checkpoint = yield partial(graph.get_checkpoint, state.config)
        for task_id, channel, answers in checkpoint.pending_writes:
            if task_id == task.id and channel == "__resume__":
                return len(answers)
    return 0


def _request(thread: str, pending: Interrupt, position: int, token: str) -> dict[str, Any]:
    fields = {"question": pending.value} if isinstance(pending.value, str) else pending.value
    if not isinstance(fields, Mapping):
        raise YourcallError("an interrupt's value must be a question, or a request as a dict")
    # The key is stored. With the token in its hash, it does not help anyone to guess a secret in the fields.
    hashed = json.dumps([token, thread, pending.id, position, fields], sort_keys=True)
    key = hashlib.sha256(hashed.encode()).hexdigest()
    request = {**fields, "agent": AGENT, "run": thread, "request_id": f"{AGENT}/{key}"}
    if request.get("kind") == "approval":
        # Otherwise the verdict on an identical request, from any thread, would stand for this one.
        request.setdefault("subject", f"step {key[:16]}")
    return request


def _value(decision: Decision) -> str | bool:
    return decision.approved if decision.kind == "approval" else decision.answer
