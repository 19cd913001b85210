# shellcheck shell=bash
# The applications of scripts/check-programs, on two ranks under Open MPI: conda-forge builds Quantum
# ESPRESSO for no other. Their sizes were fixed before any timing.
# shellcheck disable=SC2154 # that script sets root, peers, build, out and untuned

inputs=$root/scripts/peers/applications
declare -A PACKAGES=([lammps]='lammps=*=cpu*openmpi*' [qe]=qe [petsc4py]='petsc4py mpi4py'
    [fft]='mpi4py mpi4py-fft fftw=*=mpi_openmpi*')
RELATIVE_TOLERANCE=1e-8
ROUNDS_PER_PROFILE=4 TUNING_BUDGET=10s
: "${RAILS:=10gbit}"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

prepare_application() {
    local packages
    read -ra packages <<<"${PACKAGES[$1]}"
    conda_environment "$1" openmpi=5 "${packages[@]}"
    [[ $1 != qe || -f $out/Si.UPF ]] ||
        launch openmpi 1 1 env -C "$out" "$peers/qe/bin/ld1.x" -i "$inputs/qe-atom.in" >"$out/qe-atom.log" 2>&1 ||
        die "no pseudopotential: see $out/qe-atom.log"
}

# run_application NAME NODES [VARIABLE=VALUE...] [WRAPPER]: prints its result and the launch's seconds.
run_application() {
    local log=$out/$1.log bin=$peers/$1/bin command began result
    case $1 in
        lammps) command=("$bin/lmp" -log none -in "$inputs/lammps.in") ;;
        qe) command=("$bin/pw.x" -nk 1 -i "$inputs/qe.in") ;;
        petsc4py) command=("$bin/python" "$inputs/poisson.py") ;;
        fft) command=("$bin/python" "$inputs/diffusion.py") ;;
    esac
    began=${EPOCHREALTIME//[.,]/}
    launch openmpi "$2" $((2 / $2)) env -C "$out" "${@:3}" "${command[@]}" >"$log" 2>&1 || die "$1 failed: see $log"
    result=$(awk '/^result / { print $2 } /^! +total energy/ { print $5 }' "$log")
    [[ $result ]] || die "$1 gave no result: see $log"
    echo "{\"result\": $result, \"seconds\": $((${EPOCHREALTIME//[.,]/} - began))e-6}"
}

results_agree() {
    jq -en --argjson a "$1" --argjson b "$2" \
        "(\$a.result - \$b.result | fabs) <= $RELATIVE_TOLERANCE * (\$a.result | fabs)" >/dev/null
}

under_tutti() { run_application "$@" "$(build_of openmpi)/bin/tutti-run"; }

check_application() {
    local profile=$out/$1-$2.json host ours served verdict=ok
    rm -f "$profile"
    host=$(run_application "$1" "$2")
    ours=$(under_tutti "$1" "$2" TUTTI_PROFILE="$profile")
    results_agree "$host" "$ours" || verdict="FAILED: the host gave $host, and Tutti $ours"
    jq -e "any(.calls[]; .algorithm != \"host\" and .nodes == $2)" "$profile" >/dev/null ||
        verdict="FAILED: the engine did not run, see $profile"
    served=$("$build/bin/tutti" profile --json "$profile" | jq -r '.runs[0] | "\(.engine_count) of \(.count)"')
    printf '%-22s %-40s %s\n' "$1, $2 node(s)" "$served calls in the engine" "$verdict"
    [[ $verdict == ok ]] || failures=$((failures + 1))
}

# tune_application NAME NODES: as a user would, from a profile of one run.
tune_application() {
    ! grep -qs '"record":"finish"' "$out/$1-$2/journal.jsonl" || return 0
    under_tutti "$1" "$2" TUTTI_PROFILE="$out/$1-$2.json" >/dev/null
    launch openmpi "$2" $((2 / $2)) "$(build_of openmpi)/bin/tutti" tune --profile "$out/$1-$2.json" \
        --budget "$TUNING_BUDGET" -o "$out/$1-$2" >"$out/$1-$2.log" 2>&1 || die "tuning failed: see $out/$1-$2.log"
}

# time_application NAME NODES ROUND: a pair of launches, in alternating order, as one line of JSON.
time_application() {
    local host ours profiles=null table=TUTTI_TABLE=$out/$1-$2/table.yaml
    if $untuned; then table=TUTTI_TABLE=; else tune_application "$1" "$2"; fi
    (($3 % 2)) || host=$(run_application "$1" "$2")
    ours=$(under_tutti "$1" "$2" "$table")
    (($3 % 2 == 0)) || host=$(run_application "$1" "$2")
    results_agree "$host" "$ours" || die "$1: the host gave $host, and Tutti $ours"
    if (($3 % ROUNDS_PER_PROFILE == 0)); then
        under_tutti "$1" "$2" TUTTI_PROFILE="$out/$1-$2-host.json" TUTTI_USE=all=host >/dev/null
        under_tutti "$1" "$2" TUTTI_PROFILE="$out/$1-$2.json" "$table" >/dev/null
        profiles=$("$build/bin/tutti" profile --json "$out/$1-$2"{-host,}.json | jq -c '.runs | map(del(.calls, .file))')
    fi
    jq -cn "{name: \"$1\", nodes: $2, host: $host.seconds, tutti: $ours.seconds, profiles: $profiles}"
}

# time_applications SECONDS NAME...: adds to the log where it has the fewest rounds, and too few.
time_applications() {
    local log=$out/tuned.jsonl end=$((SECONDS + $1)) wanting round name nodes
    ! $untuned || log=$out/rounds.jsonl
    touch "$log"
    while ((SECONDS < end)); do
        wanting=$(for name in "${@:2}"; do for nodes in $node_counts; do
            jq -rs -L "$inputs" "include \"verdict\"; map(select(.name == \"$name\" and .nodes == $nodes))
                | select(wants_more) | \"\\(length) $name $nodes\"" "$log"
        done; done | sort -n)
        [[ $wanting ]] || break
        read -r round name nodes <<<"$wanting"
        time_application "$name" "$nodes" "$round" >>"$log"
    done
    [[ -s $log ]] || die "nothing has been timed in $out"
    jq -rs -L "$inputs" 'include "verdict"; rows | report, (status as $status | "" | halt_error($status))' "$log"
}
