# shellcheck shell=bash
# Shared by the scripts in this folder: source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config mpich libmpich-dev libhwloc-dev libibverbs-dev
    libyaml-dev libjansson-dev gnuplot-nox fonts-dejavu-core jq)

note() { echo "${0##*/}: $*" >&2; }
die() {
    note "$@"
    exit 2
}

# install_packages NAME...: installs the Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        note "this is not a Debian system, so these must be installed already: $*"
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "ask your administrator to install: ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    note "installing ${missing[*]}"
    "${apt[@]}" update </dev/null >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null
}

# build_tutti FOLDER [CMAKE_OPTION...]: installs what the build needs, then builds this checkout.
build_tutti() {
    install_packages "${BUILD_PACKAGES[@]}"
    cmake -S "$root" -B "$1" --log-level=WARNING "${@:2}" >&2
    cmake --build "$1" -j "$(nproc)" >"$1/build.log" || {
        tail -n 40 "$1/build.log" >&2
        die "the build failed"
    }
}

# cached FOLDER NAME: a value from a build's configuration, such as MPIEXEC_EXECUTABLE.
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }
