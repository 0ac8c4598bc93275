"""The sandbox: whatever a team's code does other than through a declared tool, it changes nothing.

It cannot be removed again, so it is installed only in a worker. docs/safety.md lists what it cannot stop.
"""
