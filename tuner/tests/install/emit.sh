# shellcheck shell=bash
# shellcheck source=tuner/tests/install/common.sh
source "$SOURCE_DIR/tuner/tests/install/common.sh"

expect_status 0 tutti emit table.yaml -o "first, try"
cmp table.yaml "first, try/share/tutti/table.yaml"
mv "first, try" engine
expect_allreduce ring engine/bin/tutti-run ./plain
expect_status 0 tutti check profile.json
for library in libtutti.so libtutti-mpi.so; do
    diff <(nm -Dj --defined-only "$BUILD_DIR/lib/$library") <(nm -Dj --defined-only "engine/lib/$library")
done

# A failed link or a bad table leaves the build as it was.
cp -a engine before
expect_status 2 tutti emit table.yaml -o engine --cc false
sed 's/ring/rnig/' table.yaml >bad.yaml
expect_status 2 tutti emit bad.yaml -o engine
diff -r before engine

moved="$PWD/an engine's \$(new) home"
mv engine "$moved"
ln -s "$moved/bin/tutti-run" run
sed -i 's/ring/linear/' "$moved/share/tutti/table.yaml"
expect_allreduce linear ./run ./plain
expect_status 0 tutti emit table.yaml -o "$moved"
expect_text "$moved/share/tutti/table.previous.yaml" linear
rm "$moved/share/tutti/table.yaml"
expect_allreduce ring ./run ./plain

expect_status 2 env TUTTI_TABLE=bad.yaml timeout 60 "$MPIEXEC" -n 2 ./run ./plain 1
expect_text err "bad.yaml:5: .*did you mean 'ring'"
expect_status 0 ./run echo 'no MPI here'
[[ $(cat out err) == 'no MPI here' ]] || fail "preloading disturbed a plain program: $(cat out err)"
expect_status 2 ./run
