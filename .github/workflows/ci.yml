name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init  # collects the orphans that tests leave on purpose
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: debian-12-packages
          path: build/packages/*.deb
