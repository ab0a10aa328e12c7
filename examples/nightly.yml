# A GitHub workflow that keeps a published index fresh, on GitHub Pages. Put it in .github/workflows of
# a repository that also has nightly.sh and wanted.txt, the packages to index. Set the secret
# MINISIGN_KEY to a key from `minisign -G -W`, and the variable SYMDB_WHEEL to the address of a wheel
# of symdb.
name: Publish the symbol index

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency: publish

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install symdb
        env:
          WHEEL: ${{ vars.SYMDB_WHEEL }}
        run: pip install "$WHEEL"
      # Should this cache be lost, the index is made anew, and readers download its pieces again.
      - name: Restore last night's index and site
        uses: actions/cache/restore@v4
        with:
          path: |
            index
            site
          key: symdb-${{ github.run_id }}
          restore-keys: symdb-
      - name: Sync, publish and prune
        env:
          KEY: ${{ secrets.MINISIGN_KEY }}
        run: |
          printf '%s\n' "$KEY" > "$RUNNER_TEMP/minisign.key"
          ./nightly.sh wanted.txt index site "$RUNNER_TEMP/minisign.key" || [ $? = 1 ]
      - uses: actions/cache/save@v4
        with:
          path: |
            index
            site
          key: symdb-${{ github.run_id }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
