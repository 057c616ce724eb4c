\name{trueTree}
\alias{trueTree}
\alias{varianceTest}
\title{Cluster chunks of text or DNA, and test each clade}
\description{
  \code{trueTree} reads a table of counts, clusters its chunks and gives each clade its AU and BP values. With a seed,
  the numbers are those of the original trueTree. \code{varianceTest} shows how much they vary between runs.
}
\usage{
trueTree(input.file, outputFilename = NULL, main = NULL, textlabs = NULL,
  chunksize = NULL, labelFileName = NULL, distMetric = "euclidean",
  clustMethod = "average", use.cor = "pairwise.complete.obs",
  input.transposed = TRUE, nboot = 100, runParallel = FALSE, numCPUs = 2,
  clusterType = "SOCK", confidenceInterval = .95, seed = NULL, cladeChunkIn = NULL,
  storehClust = FALSE, storeChunks = FALSE, rowSample = FALSE, r = seq(.5, 1.4,
  by = .1), height = 800, width = 800, highlightFileName = NULL, metadata = FALSE,
  plotOut = TRUE, logFileName = "")

varianceTest(input.file, distMetric = "euclidean", clustMethod = "average",
  input.transposed = TRUE, nboot = 10, runParallel = FALSE, numCPUs = 2,
  clusterType = "SOCK", cladeChunkIn = NULL, rowSample = FALSE, r = seq(.5, 1.4,
  by = .1), metadata = FALSE, testRuns = 5)
}
\arguments{
  \item{input.file}{The table of counts.}
  \item{input.transposed}{Whether the chunks are its rows.}
  \item{metadata}{Whether its last eight columns describe the chunks.}
  \item{textlabs, chunksize}{New labels: each text's name, and its number of chunks.}
  \item{labelFileName}{Or a file with a label for each chunk.}
  \item{distMetric, clustMethod, use.cor}{The distance, the linkage and the rule for missing values; see
    \code{\link{pvclust}}.}
  \item{nboot, r}{The replicates at each scale, and the scales.}
  \item{rowSample}{Whether to draw whole features, and not each chunk's words.}
  \item{cladeChunkIn}{A clade for each chunk, from whose pooled counts its words are then drawn.}
  \item{seed}{A seed; in a parallel run, one for each CPU. Without one, the run is faster.}
  \item{runParallel, numCPUs, clusterType}{Whether to share the work, among how many, and by \code{"SOCK"} or
    \code{"MPI"}.}
  \item{confidenceInterval}{The share of the cophenetic correlations that the logged interval holds.}
  \item{storehClust, storeChunks}{Whether to keep every replicate's tree, and its table.}
  \item{plotOut, outputFilename, main, height, width}{Whether to draw, to which PNG file, its title and its pixels.}
  \item{highlightFileName}{A file of labels to draw in gold.}
  \item{logFileName}{The file to which the log is added; \code{""} prints it.}
  \item{testRuns}{The number of runs to compare.}
}
\value{
  \code{trueTree} gives a list of class \code{trueTree}, with the tree in \code{hclust} and a row for each clade in
  \code{edges}. \code{varianceTest} gives the greatest difference in \code{au} and in \code{bp}, in points.
}
\seealso{\code{\link{plot.trueTree}}}
\examples{
set.seed(1)
file <- tempfile()
counts <- t(cbind(rmultinom(3, 500, 1:20), rmultinom(3, 500, 20:1)))
dimnames(counts) <- list(letters[1:6], LETTERS[1:20])
write.table(counts, file, sep = "\t", quote = FALSE, col.names = NA)
trueTree(file, nboot = 1000, seed = 1, plotOut = FALSE)
}
