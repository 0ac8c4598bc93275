import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine

from secondchair import Gate
from secondchair.gate.permit import lot, now
from secondchair.gate.router import CHECK_SECONDS
from support.desk import Desk
from support.processes import until
from support.rollout import ready

INSIDE = next(f"L-{i}" for i in range(999) if lot(f"L-{i}") < 0.01)


@pytest.fixture(scope="module")
def approved(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("approved")).configure(rest="[policy]\nmin_confidence = 0.8")
    permit = ready(desk).approve(
        by="Ops lead", share=0.25, max_amount=100, decisions=["approve"], daily_executions=10**4
    )
    return (desk.folder / ".secondchair/permit.json").read_bytes(), permit.version


@pytest.fixture
def ask(approved, tmp_path):
    def ask(opened=None, **changes):
        usual = {"ticket_id": INSIDE, "segment": "all", "decision": "approve", "version": approved[1]}
        return (opened or Gate(ask.path)).route(**usual | {"confidence": 0.9, "amount": 100} | changes)

    ask.path = tmp_path / "permit.json"
    ask.path.write_bytes(approved[0])
    assert ask().execute
    return ask


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"version": "other"}, "other_version"),
        *(({"decision": decision}, "unknown") for decision in (None, "UNKNOWN")),
        ({"decision": "deny"}, "unlisted"),
        ({"segment": "billing"}, "unlisted"),
        *(({"confidence": value}, "low_confidence") for value in (0.79, None, float("nan"), 90, True, "0.9")),
        *(({"amount": value}, "amount") for value in (100.01, -5000, None, float("nan"), "5")),
        ({"model": "another"}, "other_model"),
        ({"actions": ["pay"]}, "actions"),
        *(({"ticket_id": value}, "bad_input") for value in (None, " ", 1.5, object())),
        ({"decision": ["approve"]}, "bad_input"),
    ],
)
def test_any_doubt_goes_to_a_person(ask, changes, code):
    route = ask(**changes)
    assert (route.execute, route.code, bool(route)) == (False, code, False)


def test_the_share_is_stable_and_the_same_from_any_thread(ask):
    shared, ids = Gate(ask.path), [f"L-{i}" for i in range(8000)]
    with ThreadPoolExecutor(8) as threads:
        executed = list(threads.map(lambda name: ask(shared, ticket_id=name).execute, ids))
    assert sum(executed) / len(ids) == pytest.approx(0.25, abs=0.015)
    assert executed == [lot(name) < 0.25 for name in ids]


def test_a_permit_lapses_after_seven_days(ask):
    with time_machine.travel(now() + timedelta(days=6, hours=23)):
        assert ask().execute
    with time_machine.travel(now() + timedelta(days=7)):
        assert ask().code == "expired"


def test_a_clock_from_before_the_approval_executes_nothing(ask):
    with time_machine.travel(now() - timedelta(days=400)):
        assert ask().code == "clock"


def test_a_gate_that_cannot_count_its_executions_hands_them_to_people(ask):
    shutil.rmtree(ask.path.with_name("claims"))
    ask.path.with_name("claims").touch()
    assert ask().code == "not_logged"


def test_a_running_gate_notices_a_permit_that_goes_or_comes(ask, approved):
    running = Gate(ask.path)
    assert ask(running).execute and CHECK_SECONDS < 1
    ask.path.unlink()
    until(lambda: ask(running).code == "no_permit")
    ask.path.write_bytes(approved[0])
    until(lambda: ask(running).execute)


def test_a_permit_cut_short_at_any_byte_never_executes(ask, approved):
    for length in range(len(approved[0])):
        ask.path.write_bytes(approved[0][:length])
        assert ask().code == "corrupt"


def test_a_permit_with_any_field_of_the_wrong_type_or_missing_never_executes(ask, approved):
    def variants(value):
        yield from (wrong for wrong in (None, True, 1, 0.5, "x", [], {}) if type(wrong) is not type(value))
        for key in value if isinstance(value, dict) else ():
            yield {name: part for name, part in value.items() if name != key}
            yield from (value | {key: wrong} for wrong in variants(value[key]))
        if isinstance(value, list) and value:
            yield from ([wrong, *value[1:]] for wrong in variants(value[0]))

    spoiled = list(variants(json.loads(approved[0])))
    assert len(spoiled) > 250
    for permit in spoiled:
        ask.path.write_text(json.dumps(permit))
        assert ask().code == "corrupt"


def test_the_gate_loads_no_framework():
    code = "import sys; from secondchair import Gate\n"
    code += "Gate().route(ticket_id=1, decision='a', version='v'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "secondchair.gate.client" in loaded
    assert {"prefect", "autogen_core", "duckdb", "pandas", "streamlit", "numpy"} & set(loaded) == set()
