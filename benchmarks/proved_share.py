"""The share of two public queues that is proved safe, through the installed command. It needs ../shared/data.

The plain team is complement naive Bayes, and the weak team multinomial naive Bayes. Each is trained on 3,000 tickets
that are left out of the project, and gives no confidence.
"""

import pickle
import tempfile
from pathlib import Path

import pandas as pd
from harness import HERE, secondchair
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline

DATA, LEFT_OUT = HERE.parent.parent / "shared/data", 3000
QUEUES = {
    "injury reports": ("injury-reports/msha.xlsx", "NARRATIVE", "INJ_BODY_PART", ["together"]),
    "help desk": ("it-helpdesk/tickets.csv.gz", "Document", "Topic_group", ["each", "together"]),
}
PLAIN = """
import pickle

with open("plain.pickle", "rb") as file:
    MODEL = pickle.load(file)

async def decide(ticket):
    return str(MODEL.predict([ticket.text])[0])
"""


def proved_share():
    if not DATA.is_dir():
        yield "skipped: there is no ../shared/data"
        return
    for name, (file, text, decision, ways) in QUEUES.items():
        table = pd.read_excel(DATA / file, engine="calamine") if file.endswith("xlsx") else pd.read_csv(DATA / file)
        table = table.dropna(subset=text).astype({text: str}).sample(frac=1, random_state=0)
        kinds = {"weak": MultinomialNB(alpha=0.1), "plain": ComplementNB()}
        teams = {team: make_pipeline(CountVectorizer(), kind) for team, kind in kinds.items()}
        for model in teams.values():
            model.fit(table[text][:LEFT_OUT], table[decision][:LEFT_OUT])
        for prove in ways:
            for team, model in (teams | {"baseline": None}).items():
                yield f"{name}, {prove}, {team}: {_backtest(table[LEFT_OUT:], text, decision, prove, model)}"


def _backtest(table, text, decision, prove, plain):
    """Each in a project of its own, so that each is a first attempt."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "tickets.csv", index=False)
        (folder / "plain.pickle").write_bytes(pickle.dumps(plain))
        (folder / "plain.py").write_text(PLAIN)
        secondchair(folder, f"init tickets.csv --text {text} --decision {decision}")
        config = folder / "secondchair.toml"
        written = (
            config.read_text().replace('prove = "together"', "").replace("[policy]", f'[policy]\nprove = "{prove}"')
        )
        config.write_text(f'{written}\n[teams.plain]\nkind = "python"\nfactory = "plain:decide"\n')
        run = secondchair(folder, f"backtest --team {'plain' if plain else 'baseline'} --json", watch_memory=True)
    found = run.json
    ready = [part for part in found["slices"] if part["verdict"] == "GO"]
    agreed = sum(part["agree"] for part in ready) / max(1, sum(part["answered"] for part in ready))
    return (
        f"{found['coverage']:.1%} of {found['tickets']:,} tickets, agreeing on {agreed:.1%} there and "
        f"{found['consistency']:.1%} in all; {run.seconds:.0f} s, {run.megabytes:.0f} MB; {found['estimates']}"
    )
