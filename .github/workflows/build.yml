name: Build and test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Tests, lint and the wheel
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Tests and the wheel
        if: runner.os != 'Linux'
        # With CI=false the tests that need nginx, Apache or PHP are skipped where those are missing.
        run: |
          CI=false python run.py test
          python run.py wheel

  package:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems as new as the one that made it, so this is an old one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build, smoke-test and pack
        run: python run.py package

      - name: Install the .deb, try it, remove it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run -a .venv/bin/python packaging/smoke.py /usr/bin
          sudo apt-get remove -y site-mirror
          test ! -e /usr/lib/site-mirror
      - name: Run the installer, try the app, uninstall it
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Site Mirror"
          Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait
          .venv\Scripts\python packaging\smoke.py $folder
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path "$folder\mirror-gui.exe") { throw "The app was not removed." }
      - name: Open the disk image and try the app
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          codesign --verify --deep --strict "$RUNNER_TEMP/image/Site Mirror.app"
          .venv/bin/python packaging/smoke.py "$RUNNER_TEMP/image/Site Mirror.app/Contents/MacOS"

      - uses: actions/upload-artifact@v4
        with:
          name: site-mirror-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error
