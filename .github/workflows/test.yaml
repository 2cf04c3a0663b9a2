name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        tier: ["", --full, --native]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: matrix.tier == '--native'
        uses: graalvm/setup-graalvm@v1
        with:
          distribution: mandrel
          java-version: "25"
      - name: Let Ubuntu build Debian, and give user namespaces their capabilities
        run: |
          sudo apt-get update
          sudo apt-get install --yes debian-archive-keyring zlib1g-dev
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo env CI=true "PATH=$PATH" "GRAALVM_HOME=${GRAALVM_HOME-}" ./dev test ${{ matrix.tier }}
      - if: failure()
        run: sudo sh -c 'tail --lines=100 e2e/target/logs/*'
