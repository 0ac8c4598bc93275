"""The HTML that the dashboard and the report share. Users' text in it is always escaped."""
