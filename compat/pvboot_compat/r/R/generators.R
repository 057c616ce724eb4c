# R's random number generators, as pvboot takes them over and hands them back.

# The state and the kinds of this R's generator. It also runs on a cluster's workers, so it uses base R alone.
generator <- function() {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) set.seed(NULL)
  list(seed = get(".Random.seed", globalenv()), kinds = RNGkind())
}

set_generator <- function(seed) {
  assign(".Random.seed", seed, envir = globalenv())
  NULL
}

# A function that a worker can run without this package.
portable <- function(f) {
  environment(f) <- baseenv()
  f
}

# RNGkind() as pvboot's arguments. An R that lacks one of the kinds has the older algorithm.
named_kinds <- function(kinds = RNGkind()) {
  list(rng_kind = kinds[1], sample_kind = if (length(kinds) > 2) kinds[3] else "Rounding",
       binom_kind = if (length(kinds) > 3) kinds[4] else "Buggy BTPE")
}

# Whether pvboot draws as this kind of generator does. If not, it warns.
can_follow <- function(kind) {
  if (kind %in% c("Mersenne-Twister", "L'Ecuyer-CMRG")) return(TRUE)
  warning("pvboot cannot follow RNGkind(\"", kind, "\"), so its numbers will differ from R's by chance", call. = FALSE)
  FALSE
}

# A seed above R's range selects pvboot's own streams. This one comes from R's, so that set.seed() repeats a run.
own_seed <- function() 2^32 + floor(stats::runif(1) * 2^31)
