---
name: CI

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, lab]
    steps:
      - uses: actions/checkout@v4
      # As root, so that the tests on loop devices run too.
      - run: sudo make ${{ matrix.target }}
