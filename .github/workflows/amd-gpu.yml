# Runs on a self-hosted machine that has an AMD GPU, ROCm and rocFFT. Pull requests do not start it, as they would run a
# stranger's code there.
name: AMD GPU

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: amd-gpu

jobs:
  report:
    # Without such a runner the job would wait for a day, so a repository opts in.
    if: vars.AMD_GPU_RUNNER == 'true'
    runs-on: [self-hosted, linux, amd-gpu]
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install-tools
      - name: Test, and time against rocFFT
        run: scripts/amd-report
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: amd-report
          path: build/amd-report.*
