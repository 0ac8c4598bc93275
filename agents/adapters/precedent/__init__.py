"""The embedded baseline, which decides like the earlier tickets that it has learned from."""
