"""The permit, and the rule that production obeys. It imports no framework and no pandas."""
