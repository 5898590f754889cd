# Functions that the scripts share, to install packages and to run the presets of CMakePresets.json. Sourcing this file
# changes to the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

job_count=$(nproc)
build_packages=(gcc libc6-dev make pkg-config libsqlite3-dev libxxhash-dev)
test_packages=(libcmocka-dev libfftw3-dev g++ gfortran git libopenmpi-dev openmpi-bin python3-dev python3-venv)
lint_packages=(clang-format-22 clang-tidy-22)

exit_with_error() {
  echo "$*" >&2
  exit 1
}

run_as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# run_quietly COMMAND...: shows the output only if the command fails.
run_quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# install_packages PACKAGE...: installs those that are missing, on Debian and Ubuntu. Where that cannot be done the
# build is tried anyway, as they may have come from somewhere else.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages with apt-get: ${missing[*]}"
  run_quietly run_as_root apt-get -qq update || true
  run_quietly run_as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y install --no-install-recommends "${missing[@]}" ||
    echo "Could not install them; continuing without them." >&2
}

# Creates build/python-environment, with the group `check` of pyproject.toml. It fails without Python 3.11 or an index.
python_environment=build/python-environment
create_python_environment() {
  [[ $python_environment/is-complete -nt pyproject.toml ]] && return
  echo "Installing the Python tools into $python_environment"
  python3 -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed.")' &&
    run_quietly python3 -m venv "$python_environment" &&
    run_quietly "$python_environment/bin/pip" install --upgrade pip &&
    run_quietly "$python_environment/bin/pip" install --no-compile --group check &&
    touch "$python_environment/is-complete"
}

# Debian's and Ubuntu's own CMake is too old to read CMakePresets.json, so it could not print the project's advice.
check_cmake_version() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  printf '%s\n' 4.4 "$version" | sort --version-sort --check=quiet ||
    exit_with_error "treefft needs CMake 4.4 or later, but found ${version:-none}." \
      "Install it with \`pipx install cmake\`, from conda-forge, or from https://cmake.org/download/."
}

# configure_preset PRESET: CMake itself rejects a C compiler that is too old, and says what to install.
configure_preset() {
  check_cmake_version
  # Only the Makefile generators use the two variables, which shorten their output.
  cmake --preset "$1" --log-level=WARNING -Wno-unused-cli -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF
}

# build_preset PRESET [CMAKE_BUILD_OPTION...]
build_preset() {
  echo "Building the preset $1"
  cmake --build --preset "$@" --parallel "$job_count"
}

# test_preset PRESET [CTEST_OPTION...]
test_preset() {
  ctest --parallel "$job_count" --preset "$@"
}
