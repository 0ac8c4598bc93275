"""Teams run only in worker processes. Backtests and production both submit tickets to a `WorkerPool`."""
