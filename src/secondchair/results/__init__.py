"""The read side: lists, comparison, export, report and metrics. No model is called."""
