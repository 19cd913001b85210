# shellcheck shell=bash
# shellcheck source=tuner/tests/install/common.sh
source "$SOURCE_DIR/tuner/tests/install/common.sh"

# The build's own manifest may describe a real installation, so a component writes another.
cmake --install "$BUILD_DIR" --component Unspecified --prefix "$PWD/first" >/dev/null
mv first site
PATH=$PWD/site/bin:$PATH
for file in share/man/man1/tutti.1 share/bash-completion/completions/tutti lib/libtutti.so.1 \
    share/tutti/configs/default-table.yaml; do
    [[ -s site/$file ]] || fail "$file is not installed"
done
if grep -rIlF -e "$BUILD_DIR" -e "$SOURCE_DIR" site || readelf -d site/bin/tutti | grep -F "$BUILD_DIR"; then
    fail "the installation names the checkout"
fi

as_user=()
((EUID != 0)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
chmod a+rwx .
chmod -R a+rX .
mkdir -m 555 locked
expect_status 2 "${as_user[@]}" tutti emit table.yaml -o locked
expect_text err 'locked: cannot write in the folder: permission denied'
expect_status 0 "${as_user[@]}" env HOME="$PWD" tutti emit table.yaml -o engine
printf '#!/bin/sh\nHOME=. exec %s "%s" "$@"\n' "${as_user[*]}" "$MPIEXEC" >user-mpiexec
chmod a+rx user-mpiexec
expect_status 0 timeout 90 ./user-mpiexec -n 2 tutti tune --budget 3s --collectives bcast --bytes 8 -o tuned
expect_status 0 tutti check tuned/table.yaml
MPIEXEC=./user-mpiexec expect_allreduce ring engine/bin/tutti-run ./plain

read -ra flags < <(PKG_CONFIG_PATH=$PWD/engine/lib/pkgconfig pkg-config --cflags --libs tutti-mpi)
mpi_compile mpicc "$example" "${flags[@]}" -o linked
expect_allreduce ring ./linked

mkdir user
cp "$example" site/share/tutti/examples/c_api.c user
cat >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(User C)
find_package(Tutti 1 REQUIRED)
add_executable(plain plain.c)
target_link_libraries(plain Tutti::mpi)
add_executable(c_api c_api.c)
target_link_libraries(c_api Tutti::tutti)
END
expect_status 0 cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$PWD/site"
expect_status 0 cmake --build user/build
TUTTI_TABLE=table.yaml expect_allreduce ring user/build/plain

command -v dpkg-deb >/dev/null || exit 0
expect_status 0 cpack --config "$BUILD_DIR/CPackConfig.cmake" -B package
dpkg-deb --field package/tutti_*.deb Depends >depends
expect_text depends libhwloc-dev
dpkg-deb --extract package/tutti_*.deb root
expect_status 0 root/usr/bin/tutti emit table.yaml -o packaged
expect_allreduce ring packaged/bin/tutti-run ./plain
