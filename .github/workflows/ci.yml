name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
