"""A team of the user's own code: an AutoGen team, or a function of the ticket."""
