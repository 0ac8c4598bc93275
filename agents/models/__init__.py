"""The model gateway: every call is recorded, cached, budgeted, rate limited and retried here."""
