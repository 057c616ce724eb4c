\name{pvclust}
\alias{pvclust}
\alias{parPvclust}
\alias{pvsupport}
\title{How firmly do the data give each clade?}
\description{
  \code{pvclust} and \code{parPvclust} cluster the columns of a table and give each clade its AU, BP and SI values.
  They return the numbers that the pvclust package would, much sooner.

  \code{pvsupport} adds a \emph{support} value. AU often passes clades that are false. At a support of 0.95, expect
  about one false clade in ten trees, or fewer.
}
\usage{
pvclust(data, method.hclust = "average", method.dist = "correlation",
  use.cor = "pairwise.complete.obs", nboot = 1000, parallel = FALSE,
  r = seq(.5, 1.4, by = .1), store = FALSE, weight = FALSE, iseed = NULL,
  quiet = FALSE)

pvsupport(data, method.hclust = "average", method.dist = "correlation",
  use.cor = "pairwise.complete.obs", nboot = 1000, parallel = FALSE,
  r = seq(.5, 1.4, by = .1), store = FALSE, weight = FALSE, iseed = NULL,
  quiet = FALSE)

parPvclust(cl = NULL, data, method.hclust = "average",
  method.dist = "correlation", use.cor = "pairwise.complete.obs", nboot = 1000,
  r = seq(.5, 1.4, by = .1), store = FALSE, weight = FALSE, init.rand = NULL,
  iseed = NULL, quiet = FALSE)
}
\arguments{
  \item{data}{A matrix or data frame of numbers. Its columns are clustered and its rows are resampled.}
  \item{method.hclust}{The linkage, as for \code{\link[stats]{hclust}}.}
  \item{method.dist}{\code{"correlation"}, \code{"abscor"}, \code{"uncentered"}, or a method of
    \code{\link[stats]{dist}}. An R function is passed on to the pvclust package, and \code{pvsupport} refuses it.}
  \item{use.cor}{How a correlation treats missing values, as \code{use} in \code{\link[stats]{cor}}.}
  \item{nboot}{The replicates at each scale.}
  \item{parallel, cl}{\code{TRUE}, a number of workers, or a cluster. This decides which random numbers are drawn.
    The work itself is done on this machine's cores.}
  \item{r}{The scales: the sizes of the replicates, relative to the table.}
  \item{store}{Whether to keep every replicate's tree.}
  \item{weight}{Whether to draw weights and not rows, at scales above 10.}
  \item{iseed}{A seed. Without one, the draws go on from the last \code{set.seed}.}
  \item{init.rand}{\code{FALSE} leaves \code{iseed} unused on a cluster.}
  \item{quiet}{Whether to hide the progress bar and the remarks on unreliable AU values.}
}
\details{
  The counts equal pvclust's, and \code{.Random.seed} is left as pvclust leaves it, on a cluster's workers too. That
  holds for the Mersenne-Twister and L'Ecuyer-CMRG generators, with either \code{sample.kind}. Any other generator
  gives a warning, and numbers that differ by chance.

  The work is done by the Python that wrote this package. Set the variable \env{PVBOOT_PYTHON} to use another.
}
\value{
  An object of class \code{pvclust}, with the tree in \code{hclust} and a row for each clade in \code{edges}. The
  pvclust package prints and plots it. From \code{pvsupport}, \code{edges} also has \code{support}, and
  \code{scatter} says how many times as much the columns vary as resampling explains.
}
\seealso{\code{\link{pvpick}}}
\examples{
set.seed(1)
table <- matrix(rnorm(300), 100)[, rep(1:3, each = 3)] + rnorm(900)
result <- pvsupport(table)
result$edges[, c("au", "support")]
plot(result)
}
