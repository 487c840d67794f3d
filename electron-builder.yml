appId: dev.retick.app
copyright: Copyright (c) 2026 The Retick authors
icon: renderer/public/icon.png
directories:
  output: release
npmRebuild: false
publish: null

files:
  - dist/core-preludes.json
  - dist/electron/**
  - dist/renderer/**
  - sim-core/dist/**/*.js
  - sim-core/package.json
  - replays/*.replay
  - replays/samples.json
  - replays/thumbnails/*
  - LICENSE
# esbuild is a program of its own. It reads sim-core and its packages, and cannot look into an archive.
asar: false

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  # CI drives an app built with this one switched on, since Playwright needs it.
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

fileAssociations:
  - ext: replay
    name: Retick replay
    description: Recording of a simulation
    mimeType: application/x-retick-replay
    role: Viewer

linux:
  target: [AppImage, tar.gz]
  # "retick" is the command line, and retick-VERSION.tgz is the npm package.
  executableName: retick-desktop
  artifactName: retick-desktop-${version}-${arch}.${ext}
  category: Development
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
win:
  target: [nsis]
