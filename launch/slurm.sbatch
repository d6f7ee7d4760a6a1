#!/usr/bin/env bash
# sbatch launch/slurm.sbatch latent-tree train --config=listops/paper --workdir=/shared/runs/listops
#
# One task for each GPU. Activate the environment first, and put the workdir where all nodes see it.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=24:00:00
# The run saves and exits two minutes before the limit. Submitted or requeued again, it resumes.
#SBATCH --signal=TERM@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Since Slurm 22.05, srun does not inherit this setting from the job.
exec srun "--cpus-per-task=${SLURM_CPUS_PER_TASK:-1}" "$@" --distributed
