"""Production over HTTP, for callers in any language."""
