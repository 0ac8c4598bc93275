"""The steps of a backtest: preflight, plan, run and score. The flows put them in order."""
