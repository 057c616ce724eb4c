"""The paragraph that a paper can quote."""

from pvboot.loading.registry import installed
from pvboot.results.record import SI_SLACK
from pvboot.results.result import Result

REFERENCES = (
    "Bass, D. (2012). Cluster Validation Using the Non-parametric Bootstrap and Parallel Processing: Applications in "
    "Unsupervised Machine Learning of Shimodaira's Method to Text Mining and Genomics. Honors thesis, Wheaton College.",
    "Shimodaira, H. (2004). Approximately unbiased tests of regions using multistep-multiscale bootstrap "
    "resampling. Annals of Statistics, 32, 2616–2641.",
    "Suzuki, R. and Shimodaira, H. (2006). Pvclust: an R package for assessing the uncertainty in hierarchical "
    "clustering. Bioinformatics, 22, 1540–1542.",
)


def _how_drawn(resample: str) -> str:
    """In the resampler's own words, if it is installed and has some."""
    name = resample.partition(":")[0]
    offers = [
        offer for offer in installed().offers("resampler") if name in (offer.name, f"{offer.plugin}/{offer.name}")
    ]
    sentence = getattr(offers[0].implementation, "sentence", "") if len(offers) == 1 else ""
    return sentence or f"the table was redrawn by the resampler {resample}"


def methods_paragraph(result: Result, alpha: float) -> str:
    settings, scales = result.settings, result.counts.columns
    basis = "the relative frequencies" if settings.transform == "relative" else "the values"
    total, used = settings.n_features, settings.n_features_used or settings.n_features
    if total:
        basis += f" of {total:,} features" if used == total else f" of the {used:,} most frequent of {total:,} features"
    drawn = _how_drawn(settings.resample)
    program = f"pvboot {settings.pvboot_version or ''}".rstrip()
    sentences = [
        f"We clustered {len(result.labels):,} objects on {basis}, with the {settings.distance} distance and "
        f"{settings.linkage} linkage.",
        f"Support for each clade was measured by multiscale bootstrap (Shimodaira, 2004), with {settings.nboot:,} "
        f"replicates at each of {len(scales)} scales from {scales.min():.3g} to {scales.max():.3g}; in each, {drawn}.",
        "Approximately unbiased (AU) and bootstrap probability (BP) values were fitted as in pvclust (Suzuki and "
        f"Shimodaira, 2006) by {program}, with seed {settings.seed}.",
        f"Clades with AU ≥ {alpha:g} were taken as supported if their selective-inference (SI) value was at least "
        f"{max(1 - SI_SLACK * (1 - alpha), 0):.3g} and AU did not rest on too few replicates"
        + ", and if they remained after correcting the distances for the objects' lengths" * bool(result.made_by_length)
        + ".",
    ]  # fmt: skip
    if result.undefined:
        sentences.append(f"{result.undefined:,} replicates with an undefined distance were left out.")
    return " ".join(sentences)
