# shellcheck shell=bash
# Other MPIs and programs, kept outside the checkout. Source it after scripts/lib.sh.
# shellcheck disable=SC2154 # root is set by scripts/lib.sh

peers=${PEERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tutti/peers}
build=${BUILD_DIR:-$root/build}
: "${LAUNCH_LIMIT:=600}"

# conda_environment NAME PACKAGE...: installs them in $peers/NAME, unless that was done before.
conda_environment() {
    local prefix=$peers/$1
    ! compgen -G "$prefix/conda-meta/*.json" >/dev/null || return 0
    command -v micromamba >/dev/null ||
        die "micromamba is needed to install $1: see https://mamba.readthedocs.io"
    note "installing ${*:2} in $prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
}

install_mpi() {
    case $1 in
        mpich4) ;;
        mpich5) conda_environment mpich5 mpich=5 ;;
        openmpi | ucc) conda_environment openmpi openmpi=5 ucc ;;
        intel) conda_environment impi impi_rt ;;
        *) die "unknown MPI '$1': choose from mpich4, mpich5, openmpi, ucc and intel" ;;
    esac
}

# The MPI whose headers a program for this one is built with.
headers_of() {
    case $1 in
        intel) echo mpich5 ;;
        ucc) echo openmpi ;;
        *) echo "$1" ;;
    esac
}

build_of() {
    if [[ $1 == mpich4 ]]; then echo "$build"; else echo "$peers/tutti-$(headers_of "$1")"; fi
}

# build_for MPI TARGET...: installs that MPI and builds these targets of this checkout for it.
build_for() {
    local folder headers options=()
    install_mpi "$1"
    folder=$(build_of "$1") headers=$(headers_of "$1")
    install_mpi "$headers"
    if [[ $headers != mpich4 ]]; then
        options=(-DMPI_C_COMPILER="$peers/$headers/bin/mpicc")
        # Another checkout may have built here.
        [[ ! -f $folder/CMakeCache.txt || $(cached "$folder" CMAKE_HOME_DIRECTORY) == "$root" ]] ||
            rm -r "$folder/CMakeCache.txt" "$folder/CMakeFiles"
    fi
    note "building ${*:2} in $folder"
    [[ -f $folder/cmake_install.cmake && -f $folder/CMakeCache.txt ]] ||
        cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}" >&2
    cmake --build "$folder" -j "$(nproc)" --target "${@:2}" >"$folder/build.log" || {
        tail -n 40 "$folder/build.log" >&2
        die "the build for $1 failed"
    }
}

# Away from Intel's libraries, the benchmarks load whichever libmpi.so.12 `launch` puts in their way.
install_imb() {
    install_mpi intel
    mkdir -p "$peers/imb/bin" "$peers/imb/mpich4"
    cp -u "$peers"/impi/bin/IMB-{MPI1,NBC} "$peers/imb/bin"
    ln -sf "$(cc -print-file-name=libmpich.so.12)" "$peers/imb/mpich4/libmpi.so.12"
}

# launch MPI NODES PPN COMMAND...: starts COMMAND with that MPI's best settings for the shape.
# More than one node needs RAILS, the rates of scripts/netns-cluster; ONLY_RAIL pins the MPI to one.
launch() {
    local mpi=$1 nodes=$2 ppn=$3 ranks=$(($2 * $3)) cluster=() settings=() launcher=() binding=core
    # The emulated nodes share their cores, so each would bind to the same ones.
    ((nodes == 1 && ranks <= $(nproc))) || binding=none
    ((nodes == 1)) || cluster=("$root/scripts/netns-cluster" -n "$nodes" -r "$RAILS" --)
    [[ -z ${ONLY_RAIL-} ]] || settings=(UCX_NET_DEVICES="$ONLY_RAIL" FI_TCP_IFACE="$ONLY_RAIL"
        OMPI_MCA_btl_tcp_if_include="$ONLY_RAIL")
    case $mpi in
        mpich4)
            settings+=(LD_LIBRARY_PATH="$peers/imb/mpich4")
            launcher=("$(cached "$build" MPIEXEC_EXECUTABLE)" -ppn "$ppn" -bind-to "$binding")
            ;;
        mpich5)
            settings+=(LD_LIBRARY_PATH="$peers/mpich5/lib")
            launcher=("$peers/mpich5/bin/mpiexec" -ppn "$ppn" -bind-to "$binding")
            ;;
        openmpi | ucc)
            launcher=("$peers/openmpi/bin/mpiexec" --allow-run-as-root --bind-to "$binding"
                --map-by "ppr:$ppn:node:oversubscribe" --mca pml ob1 --mca btl "self,sm,tcp"
                --mca mpi_yield_when_idle $((ranks > $(nproc))))
            [[ $mpi != ucc ]] || launcher+=(--mca coll_ucc_enable 1 --mca coll_ucc_priority 100)
            ;;
        intel)
            settings+=(I_MPI_ROOT="$peers/impi" LD_LIBRARY_PATH="$peers/impi/lib"
                FI_PROVIDER_PATH="$peers/impi/lib" PATH="$peers/impi/bin:$PATH")
            launcher=("$peers/impi/bin/mpiexec" -ppn "$ppn")
            if [[ $binding == core ]]; then settings+=(I_MPI_PIN_DOMAIN=core); else settings+=(I_MPI_PIN=0); fi
            if ((nodes == 1)); then
                settings+=(I_MPI_FABRICS=shm)
            else
                # shellcheck disable=SC2016 # the cluster sets these
                launcher=(sh -c 'exec "$0" -bootstrap rsh -bootstrap-exec "$ON_NODE" -f "$HYDRA_HOST_FILE" "$@"'
                    "${launcher[@]}")
            fi
            ;;
    esac
    timeout --foreground -k 5 "$LAUNCH_LIMIT" "${cluster[@]}" env "${settings[@]}" "${launcher[@]}" \
        -n "$ranks" "${@:4}" </dev/null
}

# Programs and libraries built for MPICH 5.
install_programs() {
    conda_environment programs mpich=5 mpi4py mpi4py-fft 'fftw=*=mpi_mpich*'
}

# For IMB's -off_cache, whose own default is far below today's caches.
last_cache_mebibytes() { echo $(($(lscpu --caches=ONE-SIZE --bytes | tail -n 1) >> 20)); }
