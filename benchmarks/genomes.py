"""A simulated table like the thesis's genomics one: 74 organisms in two kingdoms, with six planted transfers.

Run it to write the table: python benchmarks/genomes.py TABLE [OBJECTS]
"""

import sys

import numpy as np
import pandas as pd

import pvboot

N_ORGANISMS, N_KMERS, TOKENS, N_TRANSFERS = 74, 136, 9997, 6


def simulate(n: int = 18_637) -> pvboot.Table:
    rng = np.random.default_rng(2012)
    organism = np.sort(rng.choice(N_ORGANISMS, n, p=rng.dirichlet(np.full(N_ORGANISMS, 8))))
    is_archaeon = np.arange(N_ORGANISMS) < 30
    # Log frequencies drift at each level: kingdom, phylum, organism, and along the genome.
    signatures = rng.normal(0, 0.35, N_KMERS) + rng.normal(0, 0.25, (2, N_KMERS))[is_archaeon.astype(int)]
    signatures += rng.normal(0, 0.15, (15, N_KMERS))[np.arange(N_ORGANISMS) // 5]
    signatures += rng.normal(0, 0.1, signatures.shape)
    donor, moved = organism.copy(), rng.choice(n, N_TRANSFERS, replace=False)
    donor[moved] = [rng.choice(np.flatnonzero(is_archaeon != is_archaeon[organism[at]])) for at in moved]
    shares = np.exp(signatures[donor] + rng.normal(0, 0.08, (n, N_KMERS)))
    metadata = pd.DataFrame({"source": [f"org{k + 1}" for k in organism]})
    metadata["chunk"] = metadata.groupby("source").cumcount() + 1
    metadata["kingdom"] = np.where(is_archaeon[organism], "Archaea", "Bacteria")
    metadata["planted"] = np.where(donor == organism, "no", "yes")
    counts = rng.multinomial(TOKENS, shares / shares.sum(axis=1, keepdims=True))
    labels = metadata["source"] + "_" + metadata["chunk"].astype(str)
    return pvboot.Table(counts, labels, [f"k{k}" for k in range(N_KMERS)], metadata=metadata)


if __name__ == "__main__":
    simulate(*map(int, sys.argv[2:])).save(sys.argv[1])
