"""The model against timings. Launches are kept in build/model-timings, so a stopped run goes on."""
import json
import os
import subprocess
from statistics import median

from common import BUILD, KIB, ROOT, TUTTI, predict, print_table, size_text

KEPT = BUILD / "model-timings"
MPIEXEC = os.environ.get("MPIEXEC", "mpiexec.mpich")
LAUNCHES = 6
# A hypervisor may move the cores between two launches, or during one.
ALIKE = 1.6

# A real link passes no burst. With so short a one, two cores cannot shape eight faster rails.
RATE, BURST, LANE = "50mbit", "8kb", "tcp/rail0"
# Sizes, at which the links bound every candidate, and the candidates.
CALLS = {
    "allreduce": ([256 * KIB, 1024 * KIB], ["recursive_doubling", "rabenseifner", "ring", "circulant"]),
    "bcast": ([256 * KIB, 1024 * KIB], ["knomial:radix=2", "chain", "scatter_allgather"]),
    "reduce": ([256 * KIB, 1024 * KIB], ["knomial:radix=2", "chain", "rabenseifner"]),
    "allgather": ([64 * KIB, 256 * KIB], ["ring", "bruck", "pat"]),
    "alltoall": ([64 * KIB, 256 * KIB], ["pairwise", "bruck"]),
}


def launch(name, launcher, *arguments):
    path = KEPT / f"{name}.json"
    if not path.exists():
        KEPT.mkdir(exist_ok=True)
        subprocess.run([*launcher, TUTTI, *arguments, "-o", path], check=True, stdout=subprocess.DEVNULL)
    return path


def own_points(path):
    return [p for p in json.loads(path.read_text())["points"] if p["contender"] in ("engine", "forced")]


def predicted_us(machine, point, *options):
    return predict(machine, point["collective"], [point["bytes"]], point["nodes"], point["ppn"],
                   "--use", point["use"], *options)[0]["predicted_us"]


def two_ranks():
    """Uncalibrated: the costs are those that topo measured just before each launch."""
    launcher = [MPIEXEC, "-n", "2", "-bind-to", "core"]
    pairs = [(launch(f"two-machine-{i}", launcher, "topo"),
              launch(f"two-timings-{i}", launcher, "bench", "--rounds", "3")) for i in range(LAUNCHES)]
    rows, errors = [], []
    for machine, timings in pairs:
        line_ns = next(cost["line_ns"] for cost in json.loads(machine.read_text())["costs"].values()
                       if isinstance(cost, dict))
        ratios = [predicted_us(machine, p) / p["median_us"] for p in own_points(timings)
                  if all(1 / ALIKE < ns / line_ns < ALIKE for ns in p["round_core_ns"])]
        errors += [abs(ratio - 1) for ratio in ratios]
        if ratios:
            rows.append([line_ns, len(ratios), f"{median(abs(r - 1) for r in ratios):.0%}",
                         f"{min(ratios):.2f} to {max(ratios):.2f}"])
    print_table(["Line ns", "Points", "Median error", "Predicted over measured"], rows)
    print(f"{len(errors)} points: {median(errors):.0%} at the median\n")
    return median(errors) <= 0.25


def cluster(nodes):
    return [ROOT / "scripts/netns-cluster", "-n", str(nodes), "-r", RATE, "-b", BURST, "--",
            MPIEXEC, "-n", str(nodes), "-ppn", "1"]


def timings_on(nodes, collective):
    sizes, specs = CALLS[collective]
    uses = [f"--use={spec}{',' if ':' in spec else ':'}lanes={LANE}" for spec in specs]
    return launch(f"{collective}-{nodes}", cluster(nodes), "bench", "--collectives", collective,
                  "--bytes", ",".join(map(str, sizes)), "--rounds", "3", "--budget", "60s", *uses)


def emulated():
    machine = launch("machine", cluster(2), "topo")
    parts = [json.loads(timings_on(2, collective).read_text()) for collective in CALLS]
    calibration = KEPT / "calibration.json"
    calibration.write_text(json.dumps({**parts[0], "points": [p for part in parts for p in part["points"]]}))
    rows, errors, regrets = [], [], []
    for nodes in (4, 8):
        for collective, (sizes, _) in CALLS.items():
            points = own_points(timings_on(nodes, collective))
            for size in sizes:
                both = [(predicted_us(machine, p, "--results", str(calibration)), p["median_us"], p["algorithm"])
                        for p in points if p["bytes"] == size]
                errors += [abs(predicted / measured - 1) for predicted, measured, _ in both]
                regrets.append(min(both)[1] / min(measured for _, measured, _ in both) - 1)
                rows.append([nodes, collective, size_text(size), f"{regrets[-1]:.0%}",
                             ", ".join(f"{name} {a / b:.2f}" for a, b, name in both)])
    print_table(["Nodes", "Call", "Size", "Predicted winner's loss", "Predicted over measured"], rows)
    good = sum(regret <= 0.1 for regret in regrets)
    print(f"{len(errors)} timings: {median(errors):.0%} at the median. The predicted winner is within "
          f"10% of the best at {good} of {len(regrets)} points.\n")
    return median(errors) <= 0.15 and good >= 0.9 * len(regrets)
