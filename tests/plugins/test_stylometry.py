import numpy as np
import pytest
from scipy import special, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import pvboot
from helpers import word_counts
from pvboot.batches import Request, WeightBatch
from pvboot.loading.lifting import resolve_distance


def scores(values):
    varies = np.ptp(values, axis=0) > 0
    z = np.zeros(values.shape)
    z[:, varies] = stats.zscore(values[:, varies], ddof=1)
    return z


TWINS = {
    "delta": lambda x: pdist(scores(x), "cityblock") / x.shape[1],
    "cosine-delta": lambda x: pdist(scores(x), "cosine"),
    "cosine": lambda x: pdist(x, "cosine"),
    "bray-curtis": lambda x: pdist(x, "braycurtis"),
    "jaccard": lambda x: pdist(x > 0, "jaccard"),
    "hellinger": lambda x: pdist(np.sqrt(x / x.sum(axis=1, keepdims=True))),
    "jensen-shannon": lambda x: pdist(x, "jensenshannon"),
}


@pytest.mark.parametrize("name", TWINS)
def test_definitions(name):
    values = np.column_stack([word_counts(7, 80, 90), np.full(7, 0.1), np.zeros(7)])
    np.testing.assert_allclose(resolve_distance(name).step(values), TWINS[name](values), rtol=1e-12)


def scores_with_gaps(values):
    return (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, ddof=1)


def over_shared(values, distance):
    """`distance(x, y, share)` on the features that both objects have, which are that share of all."""

    def one_pair(x, y):
        shared = ~np.isnan(x + y)
        return distance(x[shared], y[shared], shared.mean())

    return pdist(values, one_pair)


def shares_with_gaps(values):
    return values / np.nansum(values, axis=1, keepdims=True)


def jensen_shannon(x, y, share):
    middle = (x + y) / 2
    return np.sqrt((special.rel_entr(x, middle) + special.rel_entr(y, middle)).sum() / 2 / share)


TWINS_WITH_GAPS = {
    "delta": lambda v: over_shared(scores_with_gaps(v), lambda x, y, _: abs(x - y).mean()),
    "cosine-delta": lambda v: pdist(scores_with_gaps(v)[:, ~np.isnan(v).any(axis=0)], "cosine"),
    "bray-curtis": lambda v: over_shared(v, lambda x, y, _: abs(x - y).sum() / (x + y).sum()),
    "hellinger": lambda v: over_shared(
        shares_with_gaps(v) ** 0.5, lambda x, y, share: (sum((x - y) ** 2) / share) ** 0.5
    ),
    "jensen-shannon": lambda v: over_shared(shares_with_gaps(v), jensen_shannon),
}


@pytest.mark.parametrize("name", TWINS_WITH_GAPS)
@pytest.mark.parametrize("relative", [False, True])
def test_missing_values(name, relative):
    rng, values = np.random.default_rng(0), word_counts(9, 40, 400)
    values[rng.random(values.shape) < 0.06] = np.nan
    table, twin = pvboot.Table(values), TWINS_WITH_GAPS[name]
    distance = resolve_distance(name).step.bind(table)
    np.testing.assert_allclose(distance(values), twin(values), rtol=1e-12)
    batch = WeightBatch(Request(size=11, width=8, relative=relative), table, rng.poisson(1, (2, 40, 8)))
    np.testing.assert_allclose(distance.measure(batch), [twin(batch.replicate(k)) for k in range(11)], rtol=1e-9)


@pytest.mark.parametrize("name", sorted(set(TWINS) - {"jaccard"}))
@pytest.mark.parametrize("options", [{}, {"mfw": 30}, {"mfw": 30, "resample": "row"}])
def test_under_the_bootstrap(words, name, options):
    ours, twin = (pvboot.bootstrap(words, distance=d, nboot=20, seed=1, **options) for d in (name, TWINS[name]))
    np.testing.assert_allclose(ours.cophenetic.values, twin.cophenetic.values, atol=1e-9)


def multinomial(values, scale, rng):
    return rng.multinomial((values.sum(axis=1) * scale).astype(int), values / values.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("resample", ["intra-chunk", multinomial])
def test_mfw_stays_relative_to_the_whole_chunk(words, resample):
    seen = []

    def spy(values):
        seen.append(values.copy())
        return pdist(values)

    result = pvboot.bootstrap(
        words, mfw=5, resample=resample, distance=spy, nboot=700, scales=[1, 0.5, 2], backend="serial", seed=1
    )
    shares = (words.values / words.totals[:, None])[:, np.sort(np.argsort(-words.values.sum(axis=0))[:5])]
    np.testing.assert_allclose(result.linkage, hierarchy.linkage(pdist(shares), "average"))
    kept_share = np.sum(seen[1:701], axis=2)
    spread = np.sqrt(shares.sum(axis=1) * (1 - shares.sum(axis=1)) / words.totals)
    assert (abs(kept_share.mean(axis=0) - shares.sum(axis=1)) < 5 * spread / np.sqrt(700)).all()
    np.testing.assert_allclose(kept_share.std(axis=0), spread, rtol=5 / np.sqrt(2 * 700))


def test_culling(words):
    result = pvboot.bootstrap(words, culling=100, nboot=1)
    assert result.settings["n_features_used"] == (words.values > 0).all(axis=0).sum()
    with pytest.raises(pvboot.InputError, match="percentage"):
        pvboot.bootstrap(words, culling=0.5)
