"""A generated routing desk. Some tickets say plainly where they belong, and the rest are a toss-up."""

import random

from support.desk import rows

TEAM = """
import random

async def decide(ticket):
    named = [word[:-1] for word in ticket.text.split() if word.startswith("topic")]
    return named[0] if named else random.Random(str(ticket)).choice(["topic0", "topic1"])
"""
FILLER = [f"word{number}" for number in range(200)]


def queue(number, topics=2, start=0, day=0, days=300, plain=0.6):
    rng, table = random.Random(start), []
    for row in rows(number, start=start, day=day, days=days):
        topic, words = f"topic{rng.randrange(topics)}", rng.sample(FILLER, 8)
        if is_plain := rng.random() < plain:
            words.append(topic + rng.choice("abc"))
        human = topic if not is_plain or rng.random() < 0.993 else f"topic{rng.randrange(topics)}"
        table.append(row | {"Text": " ".join(words), "Outcome": human})
    return table


def routing_desk(desk, table, rest=""):
    (desk.folder / "team.py").write_text(TEAM)
    team = '[teams.ours]\nkind = "python"\nfactory = "team:decide"\n'
    return desk.configure(rest=f"[practice]\n{rest}", team=team).export(table)
