# Packages the files that scripts/stage-app.mjs writes to release/app. See docs/desktop.md.
appId: org.headroom-ts.app
productName: Headroom
artifactName: Headroom-${version}-${os}-${arch}.${ext}
icon: resources/icons/app.png
directories:
  app: release/app
  output: release
# The service, its workers and the MCP server run as plain Node, from plain files.
asar: false
# Every native module is an N-API prebuild.
npmRebuild: false
afterPack: packaging/after-pack.mjs
toolsets:
  # The default runtime needs libfuse2, and its desktop entry always passes --no-sandbox.
  appimage: 1.0.3
extraResources:
  - from: packaging/bin
    to: bin
# Generates the updater's metadata files. The app never requests this URL, only the feed URL in its settings.
publish:
  provider: generic
  url: https://updates.invalid

mac:
  # The updater installs from the zip.
  target: [dmg, zip]
  category: public.app-category.developer-tools
  extendInfo:
    LSUIElement: true
win:
  target: nsis
nsis:
  include: packaging/installer.nsh
deb:
  fpm: [--before-remove, packaging/before-remove.sh]
linux:
  target: [AppImage, deb]
  # The name `headroom` is reserved for the CLI.
  executableName: headroom-app
  category: Development
  maintainer: The Headroom contributors <maintainers@headroom.invalid>
  syncDesktopName: true
