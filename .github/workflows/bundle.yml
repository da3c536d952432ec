name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs the glibc of its builder, so that is the oldest on offer.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo python3 -c "import runpy; runpy.run_path('packaging/launch.py')['provide_system_libraries']()"
          sudo apt-get install -y xvfb
      - name: Build
        run: python packaging/launch.py --bundle
      - name: Smoke-test
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} python packaging/bundle/smoke.py bundle
      - name: Try the installer
        if: runner.os == 'Windows'
        run: |
          $folder = "$env:RUNNER_TEMP\installed"
          Start-Process (Get-Item dist\*-setup.exe) -Wait -ArgumentList '/S', "/D=$folder"
          if ((Start-Process "$folder\fitscope.exe" -Wait -PassThru -ArgumentList '--self-test').ExitCode) { exit 1 }
      - uses: actions/upload-artifact@v4
        with:
          name: fitscope-${{ runner.os }}
          path: dist/fitscope-*
          if-no-files-found: error
