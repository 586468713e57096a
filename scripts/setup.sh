# Sourced by the scripts: installs what is missing on Debian 12, and names it elsewhere.

RUST_VERSION=1.95

# Each need is a Debian package and a command that succeeds once it is met, however it was installed.
BUILD_NEEDS=(
  'ca-certificates: test -d /etc/ssl/certs'
  'g++: command -v c++'
  'make: command -v make'
  'autoconf: command -v autoreconf'
  'automake: command -v automake'
  'libtool: command -v libtoolize'
  'llvm-22-dev: test -f "$(llvm_config --includedir)/llvm/IR/Module.h"'
  'clang-22: has_llvm_tool clang'
)
TEST_NEEDS=(
  'python3: python3 -c "import sys; sys.exit(sys.version_info < (3, 11))"'
  'llvm-22-tools: has_llvm_tool FileCheck && has_llvm_tool lit'
  'flang-22: has_llvm_tool flang'
  'lld-22: has_llvm_tool ld.lld'
  'libomp-22-dev: has_llvm_tool clang && test -f "$("$(llvm_tool clang)" -print-resource-dir)/include/omp.h"'
  'libclang-rt-22-dev: has_llvm_tool clang && find "$("$(llvm_tool clang)" -print-resource-dir)/lib/" -name "*asan*" | grep .'
  'cmake: command -v cmake'
  'dpkg-dev: command -v dpkg-shlibdeps || ! command -v dpkg'
  'file: command -v file'
  'git: command -v git'
  'meson: command -v meson'
  'ninja-build: command -v ninja'
  'pkg-config: command -v pkg-config'
  'ccache: command -v ccache'
  'chromium: command -v chromium'
  'qemu-user: command -v qemu-aarch64 && command -v qemu-x86_64'
  'gcc-aarch64-linux-gnu: command -v aarch64-linux-gnu-gcc'
  'libc6-dev-arm64-cross: test -f /usr/aarch64-linux-gnu/lib/libc.a'
)
OLDEST_NEEDS=(
  'llvm-19-dev: test -f "$(llvm-config-19 --includedir)/llvm/Passes/PassPlugin.h"'
  'llvm-19-tools: test -x "$(llvm-config-19 --bindir)/FileCheck"'
  'clang-19: command -v clang-19'
  'lld-19: command -v ld.lld-19'
)

llvm_config() { "${LLVM_CONFIG:-llvm-config-22}" "$@"; }
llvm_tool() { echo "$(llvm_config --bindir)/$1"; }
has_llvm_tool() { llvm_config --version && test -x "$(llvm_tool "$1")"; }

install_packages() {
  local as_root=()
  if ! (. /etc/os-release && [[ $ID == debian && ${VERSION_ID:-} == 12 ]]) 2>/dev/null; then
    echo "Please install what Debian 12 packages as: $*" >&2
    exit 1
  fi
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  echo "Installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# need 'PACKAGE: CHECK'...
need() {
  local each missing=()
  for each in "$@"; do
    eval "${each#*: }" &>/dev/null || missing+=("${each%%:*}")
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

has_rust() {
  local version
  version=$(rustc --version 2>/dev/null) && command -v cargo >/dev/null &&
    printf '%s\n' "rustc $RUST_VERSION" "$version" | sort --version-sort --check=quiet
}

# Rust's own installer goes first where it is in use; its default toolchain stays as it is.
need_rust() {
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  if has_rust; then
    return
  elif command -v rustup >/dev/null; then
    rustup toolchain install --profile minimal --no-self-update "$RUST_VERSION"
    export RUSTUP_TOOLCHAIN=$RUST_VERSION
  else
    echo "Orthant needs Rust $RUST_VERSION or later."
    install_packages rustc-web cargo-web
    hash -r
  fi
  if ! has_rust; then
    echo "$(command -v rustc) is older than Rust $RUST_VERSION; put a newer one first in PATH" >&2
    exit 1
  fi
}

# build_for LLVM_CONFIG: leaves that version's plugin in a folder of its own, and names it.
build_for() {
  local target=${CARGO_TARGET_DIR:-target} folder
  folder=$target/llvm-$("$1" --version | cut -d. -f1)
  LLVM_CONFIG=$1 cargo build --release --locked -p orthant >&2 && mkdir -p "$folder" &&
    cp "$target/release/liborthant.so" "$folder" && realpath "$folder/liborthant.so"
}

build_plugin() {
  cargo build --release --locked &&
    PLUGIN=$(realpath "${CARGO_TARGET_DIR:-target}/release/liborthant.so")
}
