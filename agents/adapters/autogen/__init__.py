"""All that knows AutoGen: teams from the config, and the hooks that put any AutoGen team in shadow."""
