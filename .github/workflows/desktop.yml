# This workflow has never run.
name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  ONNXRUNTIME_NODE_INSTALL: skip

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npm run lint
        if: runner.os == 'Linux'
      - run: npm test
      - run: npm run test:integration

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npm run package

      - name: Install and try the deb, then the AppImage's contents
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb ./release/*.deb
          HEADROOM_APP=/opt/Headroom/headroom-app xvfb-run -a npx vitest run test/e2e/electron.test.ts
          find release -maxdepth 1 -name '*.AppImage' -exec {} --appimage-extract ';' > /dev/null
          sudo chown root squashfs-root/chrome-sandbox && sudo chmod 4755 squashfs-root/chrome-sandbox
          HEADROOM_APP=$PWD/squashfs-root/headroom-app xvfb-run -a npx vitest run test/e2e/electron.test.ts

      - name: Install and try the dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          cp -R "$RUNNER_TEMP/dmg/Headroom.app" /Applications
          codesign --verify --deep --strict /Applications/Headroom.app
          HEADROOM_APP=/Applications/Headroom.app/Contents/MacOS/Headroom npx vitest run test/e2e/electron.test.ts

      - name: Install and try the NSIS installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:RUNNER_TEMP\Headroom"
          Start-Process (Get-Item release\Headroom-*.exe).FullName -ArgumentList '/S', "/D=$folder" -Wait
          $env:HEADROOM_APP = "$folder\Headroom.exe"
          npx vitest run test/e2e/electron.test.ts

      - uses: actions/upload-artifact@v4
        with:
          name: headroom-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/Headroom-*
            release/latest*.yml
