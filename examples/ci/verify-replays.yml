# Copy this to .github/workflows/ in your game, and set the two paths in the verify step.
name: Verify replays

on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        # A shard with no replay fails, so list no more shards than you have replays.
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: >-
          npx retick verify replays/ --sim src/game.ts
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --junit verify.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: verify-${{ matrix.shard }}
          path: verify.xml
