name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo fmt --check
      - run: cargo clippy --locked -- -D warnings
      # The other test binaries compare with bash and GNU sed, or drive a Unix terminal.
      - run: cargo test --locked
        if: runner.os == 'Linux'
      - run: "cargo test --locked --test cli -- render:: rules:: fix:: properties::"
        if: runner.os != 'Linux'

  draft:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    permissions:
      contents: write
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  release:
    needs: draft
    permissions:
      contents: write
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-arm64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      GH_TOKEN: ${{ github.token }}
      PACKAGE: nodeplan-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Build
        run: |
          cargo install --locked --path . --root "$PACKAGE" --no-track
          "$PACKAGE/bin/nodeplan" man > "$PACKAGE/nodeplan.1"
          for shell in bash zsh fish powershell; do
            "$PACKAGE/bin/nodeplan" completions "$shell" > "$PACKAGE/completions.$shell"
          done
          cp README.md LICENSE "$PACKAGE"
          tar -czf "$PACKAGE.tar.gz" "$PACKAGE"
      - name: Publish
        run: gh release upload "$GITHUB_REF_NAME" "$PACKAGE.tar.gz"
