"""One ticket through a team: its trace, its answer and the guardrails. It imports no framework."""
