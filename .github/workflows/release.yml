# Builds the archives and wheels of a tag, tests those for Windows on Windows, and attaches all to a
# draft of its release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  test-on-windows:
    needs: build
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: python -m zipfile -e dist/symdb-*-windows-x86_64.zip unpacked
      - run: python -m pip install pytest dist/symdb-*-win_amd64.whl
      - run: |
          python -m pip download -d wheels pandas==2.0.3 numpy==2.0.2
          python -m pip download -d wheels numpy==1.26.4
      - run: |
          SYMDB_PROGRAM=$(echo unpacked/*/bin/symdb.exe) SYMDB_REAL_WHEELS=wheels \
            python -m pytest --confcutdir tests/portable tests/portable

  draft:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [build, test-on-windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: sha256sum symdb-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes symdb-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
