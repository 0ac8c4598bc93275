"""Every use of a private name of AutoGen or a model library. tests/agents holds each to its job."""
