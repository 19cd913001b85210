# shellcheck shell=bash
# shellcheck source=tuner/tests/install/common.sh
source "$SOURCE_DIR/tuner/tests/install/common.sh"

lmod=/usr/share/lmod/lmod/libexec/lmod
[[ -x $lmod ]] || skip "Lmod is not installed"
module() { eval "$(HOME=$PWD LMOD_IGNORE_CACHE=1 "$lmod" bash "$@")"; }

expect_status 0 tutti emit table.yaml -o engine
cp -a engine "moved engine"
mkdir -p modules/linked
ln -s "$PWD/moved engine/share/modulefiles/tutti-engine/"* modules/linked

for place in engine/share/modulefiles:tutti-engine modules:linked; do
    export MODULEPATH=$PWD/${place%:*}
    module load "${place#*:}"
    [[ $(command -v tutti-run) == "$PWD"/* ]] || fail "tutti-run is not on the PATH"
    expect_allreduce ring ./plain
    module unload "${place#*:}"
    [[ ${LD_PRELOAD-}${LD_LIBRARY_PATH-}$PATH != *"$PWD"* && ${LD_PRELOAD-} != *tutti* ]] ||
        fail "unloading left something behind"
done
