# pvclust's functions on pvboot's engine.

pvclust <- function(data, method.hclust = "average", method.dist = "correlation", use.cor = "pairwise.complete.obs",
                    nboot = 1000, parallel = FALSE, r = seq(.5, 1.4, by = .1), store = FALSE, weight = FALSE,
                    iseed = NULL, quiet = FALSE) {
  obstacle <- beyond_pvboot(data, method.dist)
  if (!is.null(obstacle)) {
    message("pvboot: ", obstacle, ", so the pvclust package does this run, at its own speed")
    return(from_pvclust("pvclust")(data, method.hclust, method.dist, use.cor, nboot, parallel, r, store, weight, iseed,
                                   quiet))
  }
  bootstrap(arguments_but(if (!uses_cor(method.dist)) "use.cor"), support = FALSE)
}

parPvclust <- function(cl = NULL, data, method.hclust = "average", method.dist = "correlation",
                       use.cor = "pairwise.complete.obs", nboot = 1000, r = seq(.5, 1.4, by = .1), store = FALSE,
                       weight = FALSE, init.rand = NULL, iseed = NULL, quiet = FALSE) {
  if (identical(init.rand, FALSE) && length(cl) %in% seq_len(nboot)[-1]) iseed <- NULL
  pvclust(data, method.hclust, method.dist, use.cor, nboot, if (is.null(cl)) FALSE else cl, r, store, weight, iseed,
          quiet)
}

pvsupport <- function(data, method.hclust = "average", method.dist = "correlation", use.cor = "pairwise.complete.obs",
                      nboot = 1000, parallel = FALSE, r = seq(.5, 1.4, by = .1), store = FALSE, weight = FALSE,
                      iseed = NULL, quiet = FALSE) {
  obstacle <- beyond_pvboot(data, method.dist)
  if (!is.null(obstacle)) stop("pvboot cannot measure support, because ", obstacle, call. = FALSE)
  x <- bootstrap(arguments_but(if (!uses_cor(method.dist)) "use.cor"), support = TRUE)
  class(x) <- c("pvsupport", class(x))
  x
}

# Why the engine cannot take a call; NULL if it can.
beyond_pvboot <- function(data, method.dist) {
  if (is.function(method.dist)) return("method.dist is an R function")
  values <- as.matrix(data)
  if (!is.numeric(values) && !is.logical(values)) return("the data are not all numbers")
  if (any(is.infinite(values))) return("the data hold infinite values")
  if (ncol(values) < 3) "there are fewer than three columns"
}

# How many workers pvclust would share the replicates among.
count_workers <- function(parallel, nboot) {
  if (inherits(parallel, "cluster")) wanted <- length(parallel)
  else if (identical(parallel, FALSE)) return(1)
  else if (isTRUE(parallel)) wanted <- parallel::detectCores() - 1
  else if (is.numeric(parallel) && length(parallel) == 1 && isTRUE(parallel >= 1)) wanted <- parallel
  else stop("parallel must be TRUE, FALSE, a number of workers or a cluster", call. = FALSE)
  if (isTRUE(wanted >= 2 && wanted <= nboot)) wanted else 1
}

bootstrap <- function(arguments, support) {
  values <- as.matrix(arguments$data)
  storage.mode(values) <- "double"
  iseed <- arguments$iseed
  workers <- count_workers(arguments$parallel, arguments$nboot)
  cluster <- if (workers > 1 && inherits(arguments$parallel, "cluster")) arguments$parallel
  changes <- list(data = values, labels = as.list(colnames(values)), support = support, parallel = workers,
                  quiet = arguments$quiet || !interactive(), states = list(), iseed = NULL)

  # The generators that pvclust would draw from: this R's, or those of the cluster. Other workers would be new.
  generators <- list()
  if (workers == 1) {
    if (!is.null(iseed)) set.seed(iseed)
    generators <- list(generator())
  } else if (!is.null(cluster)) {
    if (!is.null(iseed)) parallel::clusterSetRNGStream(cluster, iseed)
    generators <- parallel::clusterCall(cluster, portable(generator))
  } else if (!is.null(iseed)) {
    changes[c("iseed", "sample_kind", "binom_kind")] <- c(list(iseed), named_kinds()[-1])
  }
  follows <- all(vapply(unique(lapply(generators, function(each) each$kinds[1])), can_follow, NA))
  as_state <- function(each) list(numbers = each$seed[-1], kinds = named_kinds(each$kinds))
  if (follows) changes$states <- lapply(generators, as_state) else changes$iseed <- own_seed()

  arguments[names(changes)] <- changes
  answer <- withCallingHandlers(ask("pvclust", arguments), warning = function(w) {
    # pvclust gives no such warning, and a script may stop at any.
    if (startsWith(conditionMessage(w), "AU is given as R")) {
      if (!changes$quiet) message(conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  })
  if (follows && length(generators)) {
    seeds <- Map(function(each, state) c(each$seed[1], state), generators, answer$states)
    if (is.null(cluster)) set_generator(seeds[[1]]) else parallel::clusterApply(cluster, seeds, portable(set_generator))
  }
  as_pvclust_has_it(answer$x, colnames(values))
}

as_pvclust_has_it <- function(x, labels) {
  relabelled <- function(tree) {
    if (!is.null(tree)) tree["labels"] <- list(labels)
    tree
  }
  x$hclust <- relabelled(x$hclust)
  x$hclust$call <- quote(hclust(d = distance, method = method.hclust))
  x$store <- lapply(x$store, lapply, relabelled)
  if (requireNamespace("pvclust", quietly = TRUE)) x$version <- utils::packageVersion("pvclust")
  x
}

from_pvclust <- function(name) {
  if (!requireNamespace("pvclust", quietly = TRUE))
    stop(name, ' needs the pvclust package: install.packages("pvclust")', call. = FALSE)
  getExportedValue("pvclust", name)
}
