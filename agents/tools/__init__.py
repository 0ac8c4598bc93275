"""Tool interception: an action is recorded, an as_of tool is answered from history, and only a read tool runs."""
