import shutil

import pytest

from secondchair import Project
from support.needs import ROOT, shared


@pytest.mark.parametrize(
    ("example", "file", "rows"), [("injury-reports", "msha.xlsx", 41_035), ("it-helpdesk", "tickets.csv.gz", 47_837)]
)
def test_each_example_imports_all_of_its_public_data(tmp_path, example, file, rows):
    shutil.copy(shared(f"data/{example}/{file}"), tmp_path)
    report = Project.load(shutil.copy(ROOT / "examples" / example / "secondchair.toml", tmp_path)).import_tickets()
    assert (report.rows, report.imported + report.duplicates) == (rows, rows)
