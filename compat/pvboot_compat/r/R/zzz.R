# pvclust's namespace has the methods that print and plot its results.
.onLoad <- function(libname, pkgname) requireNamespace("pvclust", quietly = TRUE)

.onAttach <- function(libname, pkgname) {
  setHook(packageEvent("pvclust", "attach"), function(...) {
    if ("package:pvboot" %in% search())
      packageStartupMessage("pvclust now hides pvboot's faster functions. Put library(pvboot) after library(pvclust).")
  })
}
