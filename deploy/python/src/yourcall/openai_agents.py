"""Runs an agent of the OpenAI Agents SDK, with a card for each call of a tool that has `needs_approval`."""

import json
import math
import uuid
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel

from agents import Agent, Runner, RunResult, RunState, ToolApprovalItem, TResponseInputItem

from ._protocol import Api, Operation, log
from .client import AsyncClient, Client
from .decision import Decision
from .errors import ApiError

Input = str | list[TResponseInputItem] | RunState[Any]
CANNOT_REPLY = "The agent cannot reply while it waits. Use Request changes, and it will get what you write there."


async def run(
    agent: Agent[Any],
    input: Input,
    *,
    client: AsyncClient | None = None,
    request: Mapping[str, Any] | None = None,
    **options: Any,
) -> RunResult:
    """`Runner.run`, resumed until no call waits. `request` adds fields to each approval; `options` are the runner's."""
    client = client or AsyncClient()
    return await client._perform(_run(client._api, Runner.run, agent, input, request or {}, options))


def run_sync(
    agent: Agent[Any],
    input: Input,
    *,
    client: Client | None = None,
    request: Mapping[str, Any] | None = None,
    **options: Any,
) -> RunResult:
    """As `run`, for `Runner.run_sync`."""
    client = client or Client()
    return client._perform(_run(client._api, Runner.run_sync, agent, input, request or {}, options))


def _run(
    api: Api,
    runner: Callable[..., Any],
    agent: Agent[Any],
    input: Input,
    fields: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Operation[RunResult]:
    result: RunResult = yield partial(runner, agent, input, **options)
    # The state carries the context, with the verdicts in it.
    resume_options = {name: value for name, value in options.items() if name != "context"}
    while result.interruptions:
        state = result.to_state()
        yield from _decide(api, state, result.interruptions, fields)
        result = yield partial(runner, agent, state, **resume_options)
    return result


def _decide(
    api: Api, state: RunState[Any], calls: list[ToolApprovalItem], fields: Mapping[str, Any]
) -> Operation[None]:
    asked: list[ToolApprovalItem] = []
    decisions: list[Decision] = []
    for call in calls:
        try:
            decisions.append((yield from api.submit({**fields, **_request(call)})))
        except ApiError as error:
            # Arguments that are too long are refused. Cutting them would hide what runs.
            if error.code != "too_large" and not (error.code == "invalid" and "context" in error.message):
                raise
            log.warning("rejected a call of %s that cannot be shown: %s", call.name, error.message)
            state.reject(call, rejection_message=f"Not run: it could not be shown for approval: {error.message}")
        else:
            asked.append(call)
    settled = yield from api.wait_all(decisions, math.inf, api.on_question or _cannot_reply)
    for call, decision in zip(asked, settled, strict=True):
        if decision.approved:
            state.approve(call)
        else:
            state.reject(call, rejection_message=_rejection(decision))


def _request(call: ToolApprovalItem) -> dict[str, Any]:
    # An identical request would get the earlier verdict, and a model's call ids need not be unique.
    unique = uuid.uuid4().hex
    return {
        "kind": "approval",
        "question": f"May {call.agent.name} run {call.qualified_name or 'this tool'}?",
        "context": _arguments(call),
        "subject": f"call {unique}",
        "request_id": f"openai-agents/{unique}",
    }


def _arguments(call: ToolApprovalItem) -> str:
    item = call.raw_item
    data = item.model_dump(mode="json", exclude_none=True) if isinstance(item, BaseModel) else item
    arguments = data.get("arguments")
    if isinstance(arguments, str):
        return arguments
    # Shell and patch calls keep what they would do in fields of their own.
    return json.dumps(data, indent=2, ensure_ascii=False, default=str)


def _rejection(decision: Decision) -> str:
    if decision.resolution is None:
        return f"Not run: the request for approval is {decision.state}."
    verdict = f"Not run: the reviewer chose {decision.resolution.label}."
    return f"{verdict} Their note: {decision.note}" if decision.note else verdict


def _cannot_reply(decision: Decision, question: str) -> str:
    # Raising would lose the run, and silence would leave the person waiting.
    log.warning("a person asked on %s: %s", decision.id, question)
    return CANNOT_REPLY
