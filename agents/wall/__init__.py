"""The second wall: whatever a team's code does other than through a declared tool, it changes nothing.

It cannot be taken down again, so it is raised only in a worker. docs/safety.md lists what it cannot stop.
"""
