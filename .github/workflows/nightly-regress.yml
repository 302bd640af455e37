# Holds the rigs against the target branch in a pull request, and against the day before each night. Nothing is stored.
#
# To use it in your own repository, set ASSETS, and in `uses` name the action by the repository that you keep rigfarm in.
# If you commit a baseline, give its folder as `baseline`, and drop the two steps that fetch the earlier rigs.
name: Regression

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  ASSETS: reference

jobs:
  regress:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          fetch-depth: 0

      - name: Choose the earlier commit
        id: earlier
        env:
          TARGET: ${{ github.event.pull_request.base.sha }}
        run: |
          commit=${TARGET:-$(git rev-list -1 --first-parent --before='1 day ago' HEAD)}
          echo "commit=${commit:?the history is under a day old}" >>"$GITHUB_OUTPUT"

      - uses: actions/checkout@v4
        with:
          lfs: true
          ref: ${{ steps.earlier.outputs.commit }}
          path: .earlier

      - uses: ./.github/actions/regress
        with:
          assets: ${{ env.ASSETS }}
          baseline: .earlier/${{ env.ASSETS }}
