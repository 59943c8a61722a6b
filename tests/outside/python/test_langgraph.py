import asyncio
from typing import TypedDict

import pytest
from conftest import background, run_example
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from yourcall import Client, NotAnswered, StillOpen
from yourcall.langgraph import ainvoke, invoke

THREAD = {"configurable": {"thread_id": "order-17"}}


class State(TypedDict, total=False):
    order: int
    database: str
    verdicts: list[bool]


def choose(state):
    return {"database": interrupt({"question": "Which database?", "options": ["PostgreSQL", "SQLite"]})}


def confirm_twice(state):
    return {"verdicts": [interrupt({"question": "Send?", "kind": "approval"}) for _ in range(2)]}


def side_by_side(*nodes):
    builder = StateGraph(State)
    for index, node in enumerate(nodes):
        builder.add_node(f"node{index}", node).add_edge(START, f"node{index}")
    return builder


def test_the_manuals_example_rides_out_a_killed_server(server, capsys):
    graph = side_by_side(choose).compile(InMemorySaver())
    done = background(lambda: run_example("LangGraph", graph=graph))
    assert server.open_cards()[0]["run"] == "order-17"
    server.kill()
    server.start()
    server.answer("sqlite")
    done()
    assert capsys.readouterr().out == "SQLite\n"


def test_parallel_interrupts_each_get_a_card(server):
    graph = side_by_side(choose, confirm_twice).compile(InMemorySaver())
    result = background(lambda: asyncio.run(ainvoke(graph, {}, THREAD)))
    cards = {card["kind"]: card for card in server.open_cards(2)}
    server.answer("approve", cards["approval"])
    server.answer("sqlite", cards["choice"])
    server.answer("reject")
    assert result() == {"database": "SQLite", "verdicts": [True, False]}
    assert len(server.decisions()) == 3


@pytest.mark.parametrize("nested", [False, True])
def test_a_rerun_finds_its_cards_and_no_approval_counts_twice(server, tmp_path, nested):
    def rerun():
        node = side_by_side(confirm_twice).compile() if nested else confirm_twice
        with SqliteSaver.from_conn_string(str(tmp_path / "checkpoints.db")) as checkpoints:
            return invoke(side_by_side(node).compile(checkpoints), {"order": 17}, THREAD, timeout=0)

    for card, verdict in [("D-1", "approve"), ("D-2", "reject")]:
        for _ in range(2):
            with pytest.raises(StillOpen, match=f"{card} is open"):
                rerun()
        server.answer(verdict)
    assert rerun()["verdicts"] == [True, False]


def test_a_cancelled_choice_leaves_the_thread_interrupted(server):
    graph = side_by_side(choose).compile(InMemorySaver())
    result = background(lambda: invoke(graph, {}, THREAD))
    Client().cancel(server.open_cards()[0]["id"])
    with pytest.raises(NotAnswered, match="D-1 is cancelled"):
        result()
    assert len(graph.get_state(THREAD).interrupts) == 1
