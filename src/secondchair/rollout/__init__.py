"""From a GO to production and back: approval, `Live`, the audit, revocation and notifications."""
