name: Install build tools
description: Puts CMake 4.4 on the PATH, and selects ROCm's Clang if the system's GCC is too old for C23.

runs:
  using: composite
  steps:
    - name: Install CMake
      shell: bash
      run: |
        source scripts/common.sh
        install_packages python3-venv
        python3 -m venv "$RUNNER_TEMP/cmake"
        "$RUNNER_TEMP/cmake/bin/pip" install --quiet 'cmake~=4.4.0'
        echo "$RUNNER_TEMP/cmake/bin" >>"$GITHUB_PATH"
    # Ubuntu 24.04 has GCC 13. ROCm 6.4 and later have Clang 19 or later.
    - name: Select the C compiler
      shell: bash
      run: |
        source scripts/common.sh
        install_packages gcc
        if (($(gcc -dumpversion | cut -d. -f1) < 13)); then
          echo "CC=${ROCM_PATH:-/opt/rocm}/bin/amdclang" >>"$GITHUB_ENV"
        fi
