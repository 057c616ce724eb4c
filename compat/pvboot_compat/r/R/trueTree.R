# trueTree's functions on pvboot's engine. They need base R alone.

trueTree <- function(input.file, outputFilename = NULL, main = NULL, textlabs = NULL, chunksize = NULL,
                     labelFileName = NULL, distMetric = "euclidean", clustMethod = "average",
                     use.cor = "pairwise.complete.obs", input.transposed = TRUE, nboot = 100, runParallel = FALSE,
                     numCPUs = 2, clusterType = "SOCK", confidenceInterval = .95, seed = NULL, cladeChunkIn = NULL,
                     storehClust = FALSE, storeChunks = FALSE, rowSample = FALSE, r = seq(.5, 1.4, by = .1),
                     height = 800, width = 800, highlightFileName = NULL, metadata = FALSE, plotOut = TRUE,
                     logFileName = "") {
  arguments <- arguments_but(c(
    if (!runParallel) c("numCPUs", "clusterType"), if (!uses_cor(distMetric)) "use.cor", if (rowSample) "cladeChunkIn",
    if (!plotOut) c("outputFilename", "main", "highlightFileName"),
    if (!plotOut || is.null(outputFilename)) c("height", "width")))
  arguments$plotOut <- plotOut && !is.null(outputFilename)
  # A serial run draws from this R's generator. Workers would be new, and so have the usual kinds.
  draws_here <- !runParallel && is.numeric(seed) && isTRUE(abs(seed[1]) <= .Machine$integer.max)
  if (draws_here) {
    set.seed(seed[1])
    draws_here <- can_follow(RNGkind()[1])
    if (draws_here) arguments <- c(arguments, named_kinds()) else arguments$seed <- own_seed()
  } else if (runParallel) {
    arguments$binom_kind <- named_kinds()$binom_kind
  }
  answer <- ask("trueTree", arguments)
  if (draws_here) set_generator(c(generator()$seed[1], answer$states[[1]]))
  x <- answer$x
  attr(x, "colors") <- answer$colors
  if (plotOut && is.null(outputFilename)) {
    plot.trueTree(x, main = main, specialLabels = answer$highlighted)
    if (any(is.finite(values <- unlist(x$storeCop)))) {
      if (dev.interactive()) dev.new()
      hist(values, xlim = range(values, answer$original, finite = TRUE), main = "Cophenetic correlation", xlab = NULL)
      abline(v = answer$original, col = "red")
    }
  }
  x
}

varianceTest <- function(input.file, distMetric = "euclidean", clustMethod = "average", input.transposed = TRUE,
                         nboot = 10, runParallel = FALSE, numCPUs = 2, clusterType = "SOCK", cladeChunkIn = NULL,
                         rowSample = FALSE, r = seq(.5, 1.4, by = .1), metadata = FALSE, testRuns = 5) {
  arguments <- arguments_but(c(if (!runParallel) c("numCPUs", "clusterType"), if (rowSample) "cladeChunkIn"))
  invisible(ask("varianceTest", arguments))
}

plot.trueTree <- function(x, outputFilename = NULL, print.pv = TRUE, print.num = TRUE, float = 0.01,
                          col.pv = c(2, 3, 8), cex.pv = 0.8, font.pv = NULL, col = NULL, cex = NULL, font = NULL,
                          lty = NULL, lwd = NULL, main = NULL, sub = NULL, xlab = NULL, height = 800, width = 800,
                          specialLabels = NULL, showBP = FALSE, ..., filename = NULL) {
  tree <- x$hclust
  if (!is.null(outputFilename) || !is.null(filename)) {
    # pvboot draws files, as R's png() stops at 32,767 pixels.
    arguments <- arguments_but(if (!print.pv) c("float", "col.pv", "cex.pv", "font.pv", "showBP"))
    for (name in intersect(c("col", "col.pv"), names(arguments))) arguments[name] <- list(hex(arguments[[name]]))
    arguments$x <- list(hclust = unclass(tree)[c("merge", "height", "labels", "method")], edges = x$edges,
                        count = x$count, r = x$r, nboot = x$nboot, metaTable = x$metaTable)
    ask("plot", arguments)
    return(invisible(x))
  }
  given <- Filter(Negate(is.null), list(col = col, cex = cex, font = font, lty = lty, lwd = lwd))
  titles <- list(main = if (is.null(main)) "Dendrogram with AU values (%)" else main,
                 sub = if (is.null(sub)) paste(tree$method, "linkage") else sub,
                 xlab = if (is.null(xlab)) paste(tree$dist.method, "distance") else xlab)
  colors <- attr(x, "colors")
  painted <- !is.null(colors) || !is.null(specialLabels)
  do.call(plot, c(list(tree), titles, given, if (painted) list(hang = -1), list(...)))
  if (painted) {
    mixed <- if (is.null(colors)) "black" else "blue"
    colors <- ifelse(tree$labels %in% specialLabels, "gold", if (is.null(colors)) "black" else colors)
    paint(tree, colors, mixed, lwd = if (is.null(lwd)) 2 else lwd + 1)
  }
  if (print.pv) text.trueTree(x, col.pv, print.num, float, cex.pv, font.pv, showBP)
  invisible(x)
}

text.trueTree <- function(x, col = c(2, 3, 8), print.num = TRUE, float = 0.01, cex = NULL, font = NULL,
                          showBP = FALSE, ...) {
  write_values(x, round(100 * x$edges$au), if (showBP) round(100 * x$edges$bp), col, print.num, float, cex = cex,
               font = font, ...)
}

lines.trueTree <- function(x, alpha = 0.95, pv = "au", type = "geq", col = 2, lwd = 2, ...) {
  passes <- switch(match.arg(type, c("geq", "leq", "gt", "lt")), geq = `>=`, leq = `<=`, gt = `>`, lt = `<`)
  at <- places(x$hclust)
  covered <- logical(length(at$leaves))
  for (edge in rev(which(passes(head(x$edges[[pv]], -1), alpha)))) {
    if (covered[at$first[edge]]) next
    covered[at$first[edge]:at$last[edge]] <- TRUE
    segments(at$first[edge] - 0.3, par("usr")[3], at$last[edge] + 0.3, col = col, lwd = lwd, xpd = TRUE, ...)
  }
}

print.trueTree <- function(x, which = NULL, digits = 3, ...) {
  cat("trueTree result:", x$hclust$method, "linkage,", x$hclust$dist.method, "distance\n\n")
  print(round(if (is.null(which)) x$edges else x$edges[which, ], digits), ...)
  invisible(x)
}

summary.trueTree <- function(object, ...) summary(unclass(object), ...)

hex <- function(color) if (!is.null(color)) rgb(t(col2rgb(color)), maxColorValue = 255)

paint <- function(tree, leaf_colors, mixed, ...) {
  at <- places(tree)
  colors <- character(nrow(tree$merge))
  for (edge in seq_along(colors)) {
    parts <- tree$merge[edge, ]
    own <- ifelse(parts < 0, leaf_colors[abs(parts)], colors[abs(parts)])
    x <- ifelse(parts < 0, at$leaves[abs(parts)], at$middle[abs(parts)])
    top <- tree$height[edge]
    segments(x, ifelse(parts < 0, 0, tree$height[abs(parts)]), x, top, col = own, ...)
    segments(x, top, at$middle[edge], top, col = own, ...)
    colors[edge] <- if (own[1] == own[2]) own[1] else mixed
  }
}
