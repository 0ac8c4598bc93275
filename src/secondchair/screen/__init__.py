"""The screen: it scores the chance that people would agree with a proposal, in a backtest and in production alike."""
