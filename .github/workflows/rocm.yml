# Builds, tests and packages in AMD's containers. No GPU is needed: the tests run on the CPU and on a mock HIP runtime.
name: ROCm build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        rocm: ["7.2", "10.1.0-full"]
    container: rocm/dev-ubuntu-24.04:${{ matrix.rocm }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install-tools
      # With CI set, a test fails if its toolchain is missing, and each container has only one version of ROCm.
      - name: Build and test
        run: env -u CI scripts/test
      - name: Package
        run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: treefft-rocm-${{ matrix.rocm }}
          path: |
            packages/*.deb
            packages/*.tar.gz
