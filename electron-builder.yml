appId: dev.retick.app
copyright: Copyright (c) 2026 The Retick authors
icon: renderer/public/icon.png
directories:
  output: release
npmRebuild: false
publish: null

files:
  - dist/electron/**
  - dist/renderer/**
  - sim-core/dist/**/*.js
  - sim-core/package.json
  - replays/*.replay
  - replays/samples.json
  - LICENSE
# esbuild is a program of its own and cannot look into the archive, so it and all that it reads stay outside.
asarUnpack:
  - node_modules/**
  - sim-core/**
  - replays/**

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  # CI drives an app built with this one switched on, since Playwright needs it.
  enableNodeCliInspectArguments: false
  enableCookieEncryption: false # The app stores no cookie, and this would ask for the keychain.
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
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
  # "retick" is the command line.
  executableName: retick-desktop
  category: Development
mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
win:
  target: [nsis]
