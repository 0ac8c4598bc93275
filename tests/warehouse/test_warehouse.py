import itertools
import re
import subprocess
import sys

import pytest

from secondchair import SecondchairError
from secondchair.records import is_confident
from secondchair.warehouse import connection
from support.desk import rows
from support.needs import ROOT
from support.processes import running


def test_a_file_from_a_newer_release_is_refused_and_left_alone(desk):
    desk.export(rows(5)).seed()
    desk.sql("INSERT INTO migrations VALUES (999, 'future', NULL)")
    file = desk.folder / ".secondchair/warehouse.duckdb"
    before, done = file.read_bytes(), desk.run("readiness")
    assert done.returncode == 1 and "newer release" in done.stderr and file.read_bytes() == before


def test_a_damaged_file_is_named_without_a_stack_trace(desk):
    desk.project.readiness()
    (desk.folder / ".secondchair/warehouse.duckdb").write_bytes(b"not a database" * 999)
    with pytest.raises(SecondchairError, match=r"warehouse\.duckdb cannot be used"):
        desk.project.readiness()


def test_an_analyst_who_keeps_the_file_open_gets_a_clear_message(desk, monkeypatch):
    monkeypatch.setattr(connection, "OUTSIDER_WAIT_SECONDS", 0.2)
    desk.project.readiness()
    hold = "import duckdb; db = duckdb.connect('.secondchair/warehouse.duckdb'); print(flush=True); input()"
    with running([sys.executable, "-c", hold], cwd=desk.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        with pytest.raises(SecondchairError, match="Close any other program"):
            desk.project.readiness()


def test_a_signal_during_a_query_is_an_interruption_and_lets_the_file_go(desk):
    code = """
import signal
from secondchair import Project
signal.signal(signal.SIGALRM, signal.default_int_handler)
warehouse = Project.load().warehouse
try:
    with warehouse.transaction() as db:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        # It must end by itself, since DuckDB may wait for the thread that is running it.
        db.execute("SELECT sum(hash(i)) FROM range(500_000_000) t(i)").fetchall()
except KeyboardInterrupt:
    with warehouse.transaction():
        print("opened again")
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=desk.folder, capture_output=True, text=True, timeout=120)
    assert done.stdout == "opened again\n", done.stderr


def test_the_state_is_private_to_its_owner(desk):
    desk.export(rows(5)).seed()
    state = desk.folder / ".secondchair"
    assert [path.stat().st_mode & 0o077 for path in (state, state / "warehouse.duckdb")] == [0, 0]


def test_the_docs_name_every_table_and_every_column_of_the_views_and_their_queries_run(desk):
    page = (ROOT / "docs/warehouse.md").read_text("utf-8")
    desk.export(rows(5) + rows(2, "deny", "approve", start=9)).seed()
    names = desk.sql("""
        SELECT table_name FROM information_schema.tables UNION SELECT column_name FROM information_schema.columns
        JOIN information_schema.tables USING (table_name) WHERE table_type = 'VIEW'
    """)
    assert [name for (name,) in names if f"`{name}`" not in page] == []
    queries = re.findall(r"```sql\n(.*?)```", page, re.S)
    assert queries and all(desk.sql(query) for query in queries)


def test_the_views_apply_a_confidence_cut_off_exactly_as_production_does(desk):
    desk.project.readiness()
    cases = list(itertools.product((None, 0.0, 0.1 + 0.2, 0.3, 0.8, 1.0), (0.0, 0.3, 0.8, 1.0)))
    calls = ", ".join(
        f"standing_decision(true, {'NULL' if c is None else f"'{c}'"}::DOUBLE, {cut}::DOUBLE)" for c, cut in cases
    )
    assert list(map(bool, desk.sql(f"SELECT {calls}")[0])) == [is_confident(*case) for case in cases]
