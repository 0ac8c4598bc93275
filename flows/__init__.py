"""Prefect flows and tasks. They put the steps in order, and hold no rule of their own."""
