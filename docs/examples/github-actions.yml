# Copy this to .github/workflows/. It expects warpcheck in third_party/warpcheck, and the files in ci/ from docs/ci.md.
name: GPU toolchains
on: [push, pull_request]
permissions:
  contents: read

jobs:
  warpcheck:
    runs-on: ubuntu-24.04 # no GPU is needed
    env:
      CASES: "" # as for the baseline
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache@v4
        with:
          path: ~/.cache/warpcheck
          key: warpcheck-${{ hashFiles('ci/baseline.json') }}
          restore-keys: warpcheck-
      - name: Install
        run: pipx install ./third_party/warpcheck
      - name: Check the toolchains
        run: |
          warpcheck run --fetch --matrix ci/matrix.toml --filter "$CASES" --baseline ci/baseline.json \
            --markdown "$GITHUB_STEP_SUMMARY" --json out/results.json --junit out/junit.xml --html out/report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: warpcheck
          path: out/
