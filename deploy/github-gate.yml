# A GitHub Actions job that fails unless the team in this commit is GO for a decision.
# The runner must keep .secondchair/ between runs: it holds the outcomes already paid for, and the count of attempts.
name: readiness
on: pull_request

jobs:
  gate:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          clean: false
      - run: secondchair backtest
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - run: secondchair gate --decision approve
