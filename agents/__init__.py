"""Runs a team on a ticket, inside a worker process."""
