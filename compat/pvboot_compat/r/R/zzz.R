# pvclust's namespace has the methods that print and plot its results.
.onLoad <- function(libname, pkgname) requireNamespace("pvclust", quietly = TRUE)

# With pvclust attached just behind this package, data(lung) works, and a later library(pvclust) hides nothing.
.onAttach <- function(libname, pkgname) {
  if (!"package:pvclust" %in% search() && requireNamespace("pvclust", quietly = TRUE))
    attachNamespace("pvclust", pos = match("package:pvboot", search()) + 1)
}
