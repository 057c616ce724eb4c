# R's seconds for each stage of one replicate, for grid.py. Prints: stage, name, seconds.
given <- commandArgs(TRUE)
size <- as.integer(given[2:3])
x <- matrix(readBin(given[1], "double", prod(size)), size[2])
counts <- given[4] == "counts"
timed <- function(stage, name, call) {
  runs <- 0
  start <- Sys.time()
  while ((spent <- as.numeric(Sys.time() - start, units = "secs")) < 0.1 || !runs) { call(); runs <- runs + 1 }
  cat(stage, name, spent / runs, "\n")
}
relative <- function(x) if (counts) sweep(x, 2, colSums(x), "/") else x
shares <- relative(x)
totals <- colSums(x)
timed("draw", "row", function() relative(x[sample(nrow(x), replace = TRUE), ]))
if (counts) {
  pooled <- relative(t(rowsum(t(x), seq_len(ncol(x)) %% 4))[, seq_len(ncol(x)) %% 4 + 1])
  for (name in c("intra-chunk", "intra-clade")) timed("draw", name, function() {
    from <- if (name == "intra-chunk") shares else pooled
    relative(sapply(seq_along(totals), function(j) rmultinom(1, totals[j], from[, j])))
  })
}
for (name in c("euclidean", "manhattan", "maximum", "canberra", "binary", "minkowski", "correlation", "abscor", "uncentered"))
  timed("distance", name, function() suppressWarnings(pvclust:::dist.pvclust(shares, name)))
d <- pvclust:::dist.pvclust(shares[seq_len(min(nrow(x), 5000)), ], "euclidean")
tally <- function(tree) list(pvclust:::hc2split(tree), cor(cophenetic(tree), d))
for (name in c("average", "single", "complete", "mcquitty", "ward.D", "ward.D2", "centroid", "median"))
  timed("linkage", name, function() tally(hclust(d, name)))
timed("linkage", "diana", function() tally(as.hclust(cluster::diana(d))))
observed <- ape::nj(d)
timed("linkage", "nj", function() { tree <- ape::nj(d); list(ape::prop.clades(observed, tree), cor(as.dist(cophenetic(tree)), d)) })
