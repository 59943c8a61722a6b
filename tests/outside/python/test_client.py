import asyncio
import subprocess
import sys

import pytest
from conftest import background, run_example, until
from yourcall import (
    ApiError,
    AsyncClient,
    Client,
    Decision,
    DecisionReplaced,
    NotAnswered,
    QuestionAsked,
    StillOpen,
    Unavailable,
)


class Awaited:
    """An `AsyncClient` that is called as a `Client` is, so that one test covers both."""

    def __init__(self, *args, **settings):
        self.client = AsyncClient(*args, **settings)

    def __getattr__(self, method):
        return lambda *args, **fields: asyncio.run(getattr(self.client, method)(*args, **fields))


both = pytest.mark.parametrize("make", [Client, Awaited])


@pytest.mark.parametrize(("verdict", "printed"), [("approve", "migrating to SQLite\n"), ("reject", "")])
def test_the_manuals_example(server, capsys, verdict, printed):
    done = background(lambda: run_example("Asking"))
    server.answer("sqlite")
    server.answer(verdict)
    done()
    assert capsys.readouterr().out == printed


@both
def test_a_wait_rides_out_a_killed_server(server, make, caplog):
    result = background(lambda: make().approve("Deploy?"))
    server.open_cards()
    server.kill()
    until(lambda: "retrying" in caplog.text)
    server.start()
    server.answer("approve")
    assert result().approved is True
    assert len(server.decisions()) == 1


def test_a_lost_response_makes_no_second_card(server, fake):
    statuses = [502, 429, 200]

    def gateway(body):
        stored = server.http.post("/v1/decisions", content=body)
        status = statuses.pop(0)
        return status, stored.text if status == 200 else "Try later"

    assert Client(fake(gateway)).submit("Which?").id == "D-1"
    assert len(server.decisions()) == 1


@both
def test_a_time_out_leaves_it_open_and_a_failure_opens_a_round(server, make):
    client = make()
    with pytest.raises(StillOpen) as waiting:
        client.ask("Which?", ["a", "b"], timeout=0.2)
    server.answer("a")
    first = client.wait(waiting.value.decision)
    assert first.answer == "a"
    assert client.report_outcome(first, ok=False, detail="401").round == 2
    assert client.cancel(first.id).state == "cancelled"
    with pytest.raises(NotAnswered):
        _ = client.wait(first).answer


def test_an_outage_ends_with_the_time_allowed(server):
    decision = Client().submit("Which?")
    server.kill()
    with pytest.raises(StillOpen):
        Client().wait(decision, timeout=0.2)
    with pytest.raises(Unavailable):
        Client(retry_for=0.2).ask("Which?")


def test_a_replaced_database_is_an_error(server):
    mine = Client().submit("Deploy?", kind="approval")
    server.kill()
    for file in server.folder.glob("yourcall.db*"):
        file.unlink()
    server.start()
    client = Client(token=server.command("token create --role ask"))
    assert client.submit("Something else?", kind="approval").id == mine.id
    for call in (client.wait, client.cancel):
        with pytest.raises(DecisionReplaced):
            call(mine)


def test_a_run_that_left_is_not_approved_with_the_others(server):
    staying, leaving = Client(run="a"), Client(run="b")
    kept, left = staying.submit("Deploy?", kind="approval"), leaving.submit("Deploy?", kind="approval")
    assert kept.id == left.id
    leaving.cancel(left)
    server.answer("approve")
    assert staying.wait(kept)
    assert not leaving.wait(left)


@both
def test_a_question_back_is_raised_or_handled(server, make):
    result = background(lambda: make().ask("Which?", ["a", "b"]))
    (card,) = server.open_cards()
    server.discuss(card, "Why?")
    with pytest.raises(QuestionAsked, match="Why"):
        result()
    result = background(lambda: make(on_question=lambda _, text: f"{text} Audits.").wait(card["id"]))
    assert server.reply_on(card) == "Why? Audits."
    server.answer("b")
    assert result().answer == "b"


@both
def test_a_refusal_has_the_servers_code_and_skips_the_proxy(server, make, fake, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", fake(lambda _: (403, "the proxy")))
    with pytest.raises(ApiError) as refusal:
        make().ask("Which?", colour="red")
    assert (refusal.value.status, refusal.value.code) == (422, "invalid")
    assert "colour" in refusal.value.message


def test_nothing_but_approved_true_is_approval():
    reply = {"id": "D-1", "kind": "approval", "state": "resolved", "round": 1, "question": "?", "created_at": "now"}
    reply |= {"new_field": 1, "resolution": {"label": "Approve", "source": "new_source"}}
    assert Decision.from_json(reply | {"approved": True})
    for change in ({}, {"approved": "false"}, {"approved": 1}, {"approved": True, "state": "new_state"}):
        assert not Decision.from_json(reply | change)
    unawaited = AsyncClient(token="unused").approve("Deploy?")
    for value in (Decision.from_json(reply | {"kind": "choice"}), Decision.from_json(reply).resolution, unawaited):
        with pytest.raises(TypeError):
            bool(value)


def test_the_client_imports_neither_sdk():
    code = "import sys, yourcall; print({'agents', 'langgraph'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
