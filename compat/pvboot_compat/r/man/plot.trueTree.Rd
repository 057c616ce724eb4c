\name{plot.trueTree}
\alias{plot.trueTree}
\alias{text.trueTree}
\alias{lines.trueTree}
\alias{print.trueTree}
\alias{summary.trueTree}
\title{Show a result of trueTree}
\description{Draw the tree again, add its values or underline its firm clades, or print it.}
\usage{
\method{plot}{trueTree}(x, outputFilename = NULL, print.pv = TRUE, print.num = TRUE,
  float = 0.01, col.pv = c(2, 3, 8), cex.pv = 0.8, font.pv = NULL, col = NULL,
  cex = NULL, font = NULL, lty = NULL, lwd = NULL, main = NULL, sub = NULL,
  xlab = NULL, height = 800, width = 800, specialLabels = NULL, showBP = FALSE, ...,
  filename = NULL)

\method{text}{trueTree}(x, col = c(2, 3, 8), print.num = TRUE, float = 0.01,
  cex = NULL, font = NULL, showBP = FALSE, ...)

\method{lines}{trueTree}(x, alpha = 0.95, pv = "au", type = "geq", col = 2, lwd = 2,
  ...)

\method{print}{trueTree}(x, which = NULL, digits = 3, ...)

\method{summary}{trueTree}(object, ...)
}
\arguments{
  \item{x, object}{A result of \code{\link{trueTree}}.}
  \item{outputFilename, filename, height, width}{A PNG file to draw to, and its pixels.}
  \item{print.pv, showBP, print.num}{Whether to write AU, also BP, and the clades' numbers.}
  \item{float, col.pv, cex.pv, font.pv}{Their distance from the branch, colours, size and font.}
  \item{col, cex, font, lty, lwd, main, sub, xlab}{As in other plots.}
  \item{specialLabels}{Labels to draw in gold.}
  \item{alpha, pv, type}{Which clades to underline; see \code{\link{pvpick}}.}
  \item{which, digits}{The clades to print, and the digits.}
  \item{\dots}{Passed on.}
}
