import asyncio
import json

import pytest
from conftest import background, run_example
from openai import AsyncOpenAI
from yourcall.openai_agents import CANNOT_REPLY, run, run_sync

from agents import Agent, ModelBehaviorError, OpenAIChatCompletionsModel, function_tool, set_tracing_disabled

set_tracing_disabled(True)


@pytest.fixture
def scripted(fake):
    """An agent whose model asks for each turn's refunds, and then repeats what the tools told it."""

    def make(*turns, call_id=None):
        remaining, refunded = list(turns), []

        def model(body):
            if remaining:
                calls = [
                    {
                        "id": call_id or f"call_{len(remaining)}_{index}",
                        "type": "function",
                        "function": {"name": "refund", "arguments": json.dumps({"order": order})},
                    }
                    for index, order in enumerate(remaining.pop(0))
                ]
                message = {"tool_calls": calls}
            else:
                told = [each["content"] for each in json.loads(body)["messages"] if each["role"] == "tool"]
                message = {"content": "\n".join(told)}
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
            completion = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
            return 200, json.dumps(completion)

        @function_tool(needs_approval=True)
        def refund(order: str) -> str:
            refunded.append(order)
            return f"refunded {order}"

        client = AsyncOpenAI(base_url=fake(model), api_key="unused")
        return Agent(name="Support", model=OpenAIChatCompletionsModel("m", client), tools=[refund]), refunded

    return make


def test_the_manuals_example_rides_out_a_killed_server(server, scripted, capsys):
    agent, refunded = scripted(["17"])
    done = background(lambda: run_example("OpenAI Agents SDK", agent=agent))
    (card,) = server.open_cards()
    assert (card["question"], card["context"]) == ("May Support run refund?", '{"order": "17"}')
    server.kill()
    server.start()
    assert refunded == []
    server.answer("approve")
    done()
    assert capsys.readouterr().out == "refunded 17\n"


def test_an_approval_counts_for_one_call_and_a_note_reaches_the_model(server, scripted):
    agent, refunded = scripted(["17"], ["17"])
    result = background(lambda: asyncio.run(run(agent, "Refund", context={"user": 1})))
    server.answer("approve")
    server.answer("request_changes", note="Once is enough")
    assert "Once is enough" in result().final_output
    assert refunded == ["17"]


def test_parallel_calls_are_decided_singly_and_a_question_gets_a_reply(server, scripted):
    agent, refunded = scripted(["17", "18"])
    result = background(lambda: run_sync(agent, "Refund"))
    cards = {json.loads(card["context"])["order"]: card for card in server.open_cards(2)}
    server.discuss(cards["18"], "Why?")
    assert server.reply_on(cards["18"]) == CANNOT_REPLY
    server.answer("approve", cards["18"])
    server.command(f"cancel {cards['17']['id']}")
    assert "cancelled" in result().final_output
    assert refunded == ["18"]


def test_a_secret_is_masked_on_the_card_and_the_tool_gets_the_real_one(server, scripted):
    order = "postgres://shop:hunter2hunter2@db/orders"
    agent, refunded = scripted([order])
    result = background(lambda: run_sync(agent, "Refund"))
    (card,) = server.open_cards()
    assert card["context"] == '{"order": "postgres://shop:[masked]@db/orders"}'
    server.answer("approve")
    result()
    assert refunded == [order]


def test_a_call_that_cannot_be_shown_whole_is_not_run(server, scripted):
    agent, refunded = scripted(["x " * 11_000])
    assert "could not be shown" in background(lambda: run_sync(agent, "Refund"))().final_output
    assert (refunded, server.decisions()) == ([], [])


def test_a_reused_call_id_does_not_carry_an_approval_over(server, scripted):
    agent, refunded = scripted(["17"], ["18"], call_id="call_0")
    result = background(lambda: run_sync(agent, "Refund"))
    server.answer("approve")
    with pytest.raises(ModelBehaviorError):
        result()
    assert refunded == ["17"]
