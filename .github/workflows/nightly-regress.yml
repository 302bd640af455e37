# Each night, fails if any rig under ASSETS differs from the accepted baseline.
#
# To use it in your own repository, set ASSETS, and change the build step to install rigfarm from wherever you keep it.
# The baseline lives in the Actions cache: run this by hand with "accept" set to * to make it, and later to change it. If you
# commit your baseline instead, point BASELINE at it, and drop the cache and accept steps.
name: Nightly regression

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept the results that this pattern names (* for all), and prune those of them that are missing
        required: false

permissions:
  contents: read

concurrency:
  group: nightly-regress

env:
  ASSETS: reference
  BASELINE: rigfarm-out/baseline
  REPORT: rigfarm-out/regress

jobs:
  regress:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4

      - name: Build rigfarm
        run: cargo install --locked --path .

      - name: Fetch the baseline
        uses: actions/cache/restore@v4
        with:
          path: ${{ env.BASELINE }}
          key: baseline-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: baseline-

      # With no baseline, every result is new and this fails: a cache that was evicted must not pass in silence.
      - name: Compare
        if: ${{ !inputs.accept }}
        run: rigfarm regress "$ASSETS" --baseline "$BASELINE" --out "$REPORT"

      - name: Accept
        if: ${{ inputs.accept }}
        env:
          PATTERN: ${{ inputs.accept }}
        run: rigfarm regress "$ASSETS" --baseline "$BASELINE" --out "$REPORT" --accept="$PATTERN" --prune

      - name: Store the baseline
        if: ${{ inputs.accept }}
        uses: actions/cache/save@v4
        with:
          path: ${{ env.BASELINE }}
          key: baseline-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles(format('{0}/summary.md', env.REPORT)) != '' }}
        run: cat "$REPORT/summary.md" >>"$GITHUB_STEP_SUMMARY"

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: regress-report
          path: ${{ env.REPORT }}
