# A GitHub workflow that fails a pull request whose lock file would not import. Put it in
# .github/workflows, and set the variable SYMDB_WHEEL to the address of a wheel of symdb.
name: Check the lock file

on:
  # A pull request can read the cache of the default branch, and not that of another pull request.
  push:
    branches: [main]
    paths: [uv.lock]
  pull_request:
    paths: [uv.lock]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SYMDB_DB: .symdb
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install symdb
        env:
          WHEEL: ${{ vars.SYMDB_WHEEL }}
        run: pip install "$WHEEL"
      - uses: actions/cache@v4
        with:
          path: .symdb
          key: symdb-${{ hashFiles('uv.lock') }}
          restore-keys: symdb-
      - run: symdb check uv.lock --fetch --strict --max-download 10000
