"""How well a tree cut into 11 groups gives the authors of the 26 novels, from one stretch of each."""

import numpy as np
from scipy.cluster.hierarchy import fcluster
from sklearn.metrics import adjusted_rand_score

import pvboot
from common import reference
from pvboot.data.counting.authors import author_of

PIECE, REPEATS = 1000, 20
METHODS = {
    "trueTree's": {},
    "Delta, 100 words, Ward": {"distance": "delta", "mfw": 100, "linkage": "ward.D2"},
    "`stylometry`": {"preset": "stylometry"},
}


def main() -> None:
    pieces = pvboot.count_text(reference("novels"), chunk_words=PIECE, max_features=10_000)
    places = pieces.metadata.reset_index(drop=True).groupby("source").indices
    authors, rng = list(map(author_of, places)), np.random.default_rng(1)
    print(f"| Words | {' | '.join(METHODS)} |\n{'|---' * (len(METHODS) + 1)}|")
    for size in 2, 10, 40:
        indices = []
        for _ in range(REPEATS):
            stretches = [rows[rng.integers(len(rows) - size + 1) :][:size] for rows in places.values()]
            table = pvboot.Table([pieces.csr[rows].sum(axis=0) for rows in stretches], features=pieces.features)
            trees = (pvboot.bootstrap(table, nboot=1, support=False, **options).linkage for options in METHODS.values())
            indices.append([adjusted_rand_score(authors, fcluster(tree, 11, "maxclust")) for tree in trees])
        print(f"| {size * PIECE:,} | {' | '.join(f'{index:.2f}' for index in np.mean(indices, axis=0))} |")


if __name__ == "__main__":
    main()
