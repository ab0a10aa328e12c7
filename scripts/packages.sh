# Sourced by the other scripts, from the project's root.
# shellcheck shell=bash disable=SC2034

BUILD_PACKAGES=(
  ca-certificates ccache clang-19 cmake g++ lld-19 ninja-build pkg-config
  libabsl-dev libarchive-dev libbz2-dev libcli11-dev libisal-dev liblz4-dev liblzma-dev libre2-dev
  librocksdb-dev libsnappy-dev libsodium-dev libssl-dev libtbb-dev libtomlplusplus-dev
  libxxhash-dev libzip-dev libzstd-dev
  libcurl4-openssl-dev libmicrohttpd-dev libxml2-dev libyaml-cpp-dev llvm-19-dev rapidjson-dev zlib1g-dev
)
PYTHON_PACKAGES=(python3 python3-venv)
TEST_PACKAGES=(
  binutils bzip2 chromium curl fish gcc-aarch64-linux-gnu git groff-base libbenchmark-dev
  libc6-dev-arm64-cross libgmock-dev libgtest-dev llvm-19 minisign musl-tools nginx-light patchelf procps qemu-user zsh zstd
  wine wine64 wine64-preloader
)
RELEASE_PACKAGES=(autoconf automake binutils-aarch64-linux-gnu dpkg-dev libtool llvm-19 make nasm)
WINDOWS_RELEASE_PACKAGES=(g++-mingw-w64-x86-64-posix python3-six unicode-data)
LINT_PACKAGES=(clang-format-19 clang-tidy-19 g++-mingw-w64-x86-64-posix git shellcheck)
BENCH_PACKAGES=(hyperfine nginx-light pax-utils ripgrep sqlite3 time unzip wrk)

# Installs those of the given Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes build/venv, with the packages of the requirements file $1.
need_venv() {
  need_packages "${PYTHON_PACKAGES[@]}"
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  if [[ -s $1 ]] && ! cmp -s "$1" build/venv/installed.txt; then
    build/venv/bin/pip install -q --disable-pip-version-check -r "$1"
    cp "$1" build/venv/installed.txt
  fi
}

# Builds all that the tests need.
build_for_tests() {
  need_packages "${BUILD_PACKAGES[@]}" "${PYTHON_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  need_venv tests/requirements.txt
  scripts/build -DSYMDB_TESTS=ON
}

# Builds the targets from $3 on in build/$1, with the sanitizers $2.
build_sanitized() {
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING -DSYMDB_TESTS=ON -DSYMDB_SANITIZE="$2" \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
  cmake --build "build/$1" --parallel "$(nproc)" --target "${@:3}"
}
