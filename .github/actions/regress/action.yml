name: rigfarm regress
description: Fails if any rig differs from its baseline, and keeps a page that shows how

inputs:
  assets:
    description: The folder of rigs
    required: true
  baseline:
    description: A committed baseline, or another checkout's folder of rigs
    required: true

runs:
  using: composite
  steps:
    - name: Build rigfarm
      shell: bash
      run: cargo install --locked --no-default-features --path "$GITHUB_ACTION_PATH/../../.."

    - name: Compare
      shell: bash
      env:
        ASSETS: ${{ inputs.assets }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        status=0
        rigfarm regress "$ASSETS" --baseline "$BASELINE" --out rigfarm-out/regress || status=$?
        if [[ -f rigfarm-out/regress/summary.md ]]; then cat rigfarm-out/regress/summary.md >>"$GITHUB_STEP_SUMMARY"; fi
        exit "$status"

    - name: Keep the report
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: regress-report
        path: rigfarm-out/regress
        if-no-files-found: ignore
