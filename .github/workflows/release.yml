name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the source archive, and the wheel from it
        run: pipx run build
      - name: Install the wheel, and check that it is the tagged version and works
        run: |
          python -m pip install dist/*.whl
          test "v$(python -c 'from teamlore.version import __version__; print(__version__)')" = "$GITHUB_REF_NAME"
          teamlore demo
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist/
      - name: Draft a release, for a person to publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
