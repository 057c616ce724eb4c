import numpy as np
import pytest
from pvboot_example.unifrac import UniFrac
from skbio import TreeNode
from skbio.diversity import beta_diversity

import pvboot
from pvboot import testing
from pvboot.batches import CellBatch, Request, WeightBatch

TABLE = testing.sample_counts()


@pytest.fixture
def path(tmp_path):
    """A tree with some forks of three, and ten tips that the table lacks."""
    rng = np.random.default_rng(0)
    clades = [*TABLE.features, *(f"other{k}" for k in range(10))]
    while len(clades) > 1:
        fork = 3 if len(clades) > 4 and rng.random() < 0.2 else 2
        children = [f"{clades.pop(rng.integers(len(clades)))}:{rng.random():.4f}" for _ in range(fork)]
        clades.append(f"({','.join(children)})")
    (tmp_path / "tree.nwk").write_text(f"{clades[0]};")
    return str(tmp_path / "tree.nwk")


def scikit_bio(counts, path, features=TABLE.features):
    return beta_diversity(
        "weighted_unifrac", counts.astype(int), taxa=features, tree=TreeNode.read(path)
    ).condensed_form()


def test_the_contract(path):
    testing.check_distance(f"unifrac:{path}")


def test_the_table_and_both_batches_against_scikit_bio(path):
    rng, request = np.random.default_rng(0), Request(size=5, width=4, relative=True)
    unifrac = UniFrac(path).bind(TABLE)
    np.testing.assert_allclose(unifrac(TABLE.dense), scikit_bio(TABLE.dense, path), rtol=1e-12)

    cells = CellBatch(request, TABLE.pattern, rng.poisson(3, (2, len(TABLE.pattern), 4)))
    expected = [scikit_bio(cells.drawn(k), path) for k in range(5)]
    np.testing.assert_allclose(unifrac.measure(cells), expected, rtol=1e-12)

    rows = WeightBatch(request, TABLE, rng.poisson(1, (2, TABLE.shape[1], 4)))
    expected = [scikit_bio(TABLE.dense * rows.times_drawn(k), path) for k in range(5)]
    np.testing.assert_allclose(unifrac.measure(rows), expected, rtol=1e-12)


@pytest.mark.parametrize("resample", ["intra-chunk", "row"])
@pytest.mark.parametrize("mfw", [None, 15])
def test_a_whole_run(path, resample, mfw):
    result = pvboot.bootstrap(
        TABLE, distance=f"unifrac:{path}", resample=resample, mfw=mfw, linkage="single", nboot=50, seed=1
    )
    kept = np.sort(np.argsort(-TABLE.dense.sum(axis=0), kind="stable")[:mfw])
    expected = scikit_bio(TABLE.dense[:, kept], path, [TABLE.features[at] for at in kept])
    assert result.linkage[0, 2] == pytest.approx(expected.min())
    assert np.isfinite(result.cophenetic.values).all()


@pytest.mark.parametrize(
    ("newick", "message"),
    [
        ("(a:1,x:1);", "2 of the 3 features are not tips of the tree in .*: 'b', 'c'"),
        ("((a:1,a:1):1,(b:1,c:1):1);", "name more than one tip"),
        ("((a,b),c);", "needs a length"),
        ("((a:1,b:1", "cannot read"),
    ],
)
def test_a_tree_that_does_not_fit_is_refused(tmp_path, newick, message):
    (tmp_path / "tree.nwk").write_text(newick)
    with pytest.raises(pvboot.InputError, match=message):
        UniFrac(str(tmp_path / "tree.nwk")).bind(pvboot.Table(np.eye(3), features="abc"))
