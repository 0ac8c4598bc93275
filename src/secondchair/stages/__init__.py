"""The steps of a backtest: import, plan, replay, score. The flows order them; commands call them too."""
