"""Trials derived from a project's own tickets, and their score. Pure. Trials are never evidence."""
