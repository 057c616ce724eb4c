\name{pvpick}
\alias{pvpick}
\alias{pvrect}
\alias{seplot}
\alias{msplot}
\alias{msfit}
\alias{plot.pvsupport}
\title{Pick and draw clades}
\description{
  \code{pvpick} lists the clades that pass a threshold, and \code{pvrect} boxes them on a plot. \code{seplot} and
  \code{msplot} show how sure the AU values are, and \code{msfit} fits one clade. These five need the pvclust package.
}
\usage{
pvpick(x, alpha = 0.95, pv = usual_value(x), type = "geq", max.only = TRUE)
pvrect(x, alpha = 0.95, pv = usual_value(x), type = "geq", max.only = TRUE,
  border = NULL, ...)
seplot(object, type = c("au", "si", "bp"), identify = FALSE, main = NULL,
  xlab = NULL, ylab = NULL, ...)
msplot(x, edges = NULL, ...)
msfit(bp, r, nboot)
\method{plot}{pvsupport}(x, print.pv = TRUE, print.num = TRUE, float = 0.01,
  col.pv = c(1, 2, 8), cex.pv = 0.8, font.pv = NULL,
  main = "Dendrogram with support (left) and AU (right), in percent",
  sub = paste(x$hclust$method, "linkage"),
  xlab = paste(x$hclust$dist.method, "distance"), ...)
}
\arguments{
  \item{x, object}{A result of \code{\link{pvclust}}, \code{\link{pvsupport}} or \code{\link{trueTree}}.}
  \item{alpha}{The threshold.}
  \item{pv}{The column of \code{edges} to judge by: \code{"support"} where there is one, and else \code{"au"}.}
  \item{type}{The comparison: \code{"geq"}, \code{"leq"}, \code{"gt"} or \code{"lt"}. For \code{seplot}, the value.}
  \item{max.only}{Whether to leave out a clade that lies inside a picked one.}
  \item{border}{The colour of the boxes.}
  \item{identify}{Whether a click names a point.}
  \item{main, sub, xlab, ylab}{Titles.}
  \item{edges}{The clades to show, by number.}
  \item{bp, r, nboot}{One clade's frequencies, their scales, and the replicates at each.}
  \item{print.pv, print.num}{Whether to write the values, and the clades' numbers.}
  \item{float, col.pv, cex.pv, font.pv}{Their distance from the branch, colours, size and font.}
  \item{\dots}{Passed on to the drawing function.}
}
\value{\code{pvpick} gives a list of the \code{clusters} and their \code{edges}, and \code{msfit} the fit.}
