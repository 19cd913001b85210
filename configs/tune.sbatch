#!/bin/bash
# A campaign as a Slurm job:
#   sbatch configs/tune.sbatch configs/multi-node-alltoall.yaml tuned
# Two minutes before the time limit the ranks get SIGTERM and write what they know. Submit the same
# command again to go on, on any nodes of the same kind.
#SBATCH --job-name=tutti-tune
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --exclusive
#SBATCH --time=00:15:00
#SBATCH --signal=TERM@120
set -euo pipefail

campaign=${1:?usage: sbatch tune.sbatch CAMPAIGN.yaml FOLDER}
folder=${2:?usage: sbatch tune.sbatch CAMPAIGN.yaml FOLDER}

# Add the --mpi option that your MPI needs, such as --mpi=pmi2 or --mpi=pmix.
srun --cpu-bind=cores tutti tune "$campaign" -o "$folder"
tutti emit "$folder/table.yaml" -o "$folder/engine"
