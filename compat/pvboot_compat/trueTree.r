# trueTree, computed by pvboot. Written by `pvboot r-shim`; needs base R alone.
# Set PVBOOT_PYTHON to use a Python other than the one named below.

.pvboot <- local({
  python <- "@PYTHON@"

  quoted <- function(text) {
    if (Encoding(text) == "latin1" || !validUTF8(text)) text <- enc2utf8(text)
    codes <- utf8ToInt(text)
    if (anyNA(codes)) stop("cannot read the text ", encodeString(text, quote = '"'), call. = FALSE)
    high <- codes > 65535
    units <- rbind(ifelse(high, 55296 + (codes - 65536) %/% 1024, codes), ifelse(high, 56320 + codes %% 1024, NA))
    paste0('"', paste(sprintf("\\u%04x", as.integer(units[!is.na(units)])), collapse = ""), '"')
  }

  as_json <- function(x) {
    joined <- function(items) paste(items, collapse = ",")
    if (is.null(x)) return("null")
    if (is.matrix(x)) return(paste0("[", joined(apply(x, 1, as_json)), "]"))
    if (is.list(x) && is.null(names(x))) return(paste0("[", joined(vapply(x, as_json, "")), "]"))
    if (is.list(x)) return(paste0("{", joined(paste0(vapply(names(x), quoted, ""), ":", vapply(x, as_json, ""))), "}"))
    if (is.factor(x)) x <- as.character(x)
    items <- rep("null", length(x))
    known <- x[!is.na(x)]
    items[!is.na(x)] <- if (is.character(x)) vapply(known, quoted, "") else if (is.logical(x)) tolower(known) else
      sub("Inf", "Infinity", sprintf("%.17g", as.double(known)))
    if (length(x) == 1) items else paste0("[", joined(items), "]")
  }

  ask <- function(name, arguments) {
    folder <- tempfile("pvboot")
    dir.create(folder)
    on.exit(unlink(folder, recursive = TRUE))
    for (path in grep("[Ff]ile", names(arguments), value = TRUE))
      if (is.character(arguments[[path]])) arguments[[path]] <- path.expand(arguments[[path]])
    writeLines(as_json(list(name = name, arguments = arguments)), file.path(folder, "call.json"))
    program <- Sys.getenv("PVBOOT_PYTHON", python)
    # -P keeps the working folder's files from being imported. R's own library path must not reach Python.
    command <- paste(shQuote(program), "-P -m pvboot_compat.shim", shQuote(folder))
    if (.Platform$OS.type == "unix") command <- paste("LD_LIBRARY_PATH=", shQuote(outer_libraries()), " ", command, sep = "")
    # What it prints is passed through R, so that sink() and RStudio see it.
    process <- pipe(command, "r")
    while (length(line <- readLines(process, 1, encoding = "UTF-8"))) writeLines(line)
    close(process)
    if (!file.exists(file.path(folder, "answer.rds")))
      stop("pvboot gave no answer. Is it installed in ", program, "? If it has moved, run `pvboot r-shim` again.",
           call. = FALSE)
    answer <- readRDS(file.path(folder, "answer.rds"))
    for (text in answer$warnings) warning(text, call. = FALSE)
    if (!is.null(answer$error)) stop(answer$error, call. = FALSE)
    answer$value
  }

  outer_libraries <- function() {
    folders <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1]]
    paste(folders[!startsWith(folders, R.home()) & !startsWith(folders, "/usr/lib")], collapse = ":")
  }

  hex <- function(color) if (!is.null(color)) rgb(t(col2rgb(color)), maxColorValue = 255)

  # Where plot.hclust puts each clade: its middle, and its first and last leaf.
  places <- function(tree) {
    leaves <- order(tree$order)
    at <- matrix(0, nrow(tree$merge), 3)
    for (edge in seq_len(nrow(at))) {
      ends <- vapply(tree$merge[edge, ], function(k) if (k < 0) rep(leaves[-k], 3) else at[k, ], numeric(3))
      at[edge, ] <- c(mean(ends[1, ]), min(ends[2, ]), max(ends[3, ]))
    }
    list(leaves = leaves, middle = at[, 1], first = at[, 2], last = at[, 3])
  }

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

  from_pvclust <- function(name) function(...) {
    if (!requireNamespace("pvclust", quietly = TRUE))
      stop(name, ' needs the pvclust package: install.packages("pvclust")', call. = FALSE)
    getExportedValue("pvclust", name)(...)
  }

  environment()
})

trueTree <- function(input.file, outputFilename = NULL, main = NULL, textlabs = NULL, chunksize = NULL,
                     labelFileName = NULL, distMetric = "euclidean", clustMethod = "average",
                     use.cor = "pairwise.complete.obs", input.transposed = TRUE, nboot = 100, runParallel = FALSE,
                     numCPUs = 2, clusterType = "SOCK", confidenceInterval = .95, seed = NULL, cladeChunkIn = NULL,
                     storehClust = FALSE, storeChunks = FALSE, rowSample = FALSE, r = seq(.5, 1.4, by = .1),
                     height = 800, width = 800, highlightFileName = NULL, metadata = FALSE, plotOut = TRUE,
                     logFileName = "") {
  force(input.file)
  arguments <- mget(names(formals()))
  arguments$plotOut <- plotOut && !is.null(outputFilename)
  answer <- .pvboot$ask("trueTree", arguments)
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
  force(input.file)
  invisible(.pvboot$ask("varianceTest", mget(names(formals()))))
}

plot.trueTree <- function(x, outputFilename = NULL, print.pv = TRUE, print.num = TRUE, float = 0.01,
                          col.pv = c(2, 3, 8), cex.pv = 0.8, font.pv = NULL, col = NULL, cex = NULL, font = NULL,
                          lty = NULL, lwd = NULL, main = NULL, sub = NULL, xlab = NULL, height = 800, width = 800,
                          specialLabels = NULL, showBP = FALSE, ..., filename = NULL) {
  tree <- x$hclust
  if (!is.null(outputFilename) || !is.null(filename)) {
    # pvboot draws files, as R's png() stops at 32,767 pixels.
    arguments <- mget(setdiff(names(formals()), "..."))
    arguments[c("col", "col.pv")] <- list(.pvboot$hex(col), .pvboot$hex(col.pv))
    arguments$x <- list(hclust = unclass(tree)[c("merge", "height", "labels", "method")], edges = x$edges,
                        count = x$count, r = x$r, nboot = x$nboot, metaTable = x$metaTable)
    .pvboot$ask("plot", arguments)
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
    .pvboot$paint(tree, colors, mixed, lwd = if (is.null(lwd)) 2 else lwd + 1)
  }
  if (print.pv) text.trueTree(x, col.pv, print.num, float, cex.pv, font.pv, showBP)
  invisible(x)
}

text.trueTree <- function(x, col = c(2, 3, 8), print.num = TRUE, float = 0.01, cex = NULL, font = NULL,
                          showBP = FALSE, ...) {
  shown <- seq_len(nrow(x$edges) - 1)
  across <- .pvboot$places(x$hclust)$middle[shown]
  up <- x$hclust$height[shown]
  lift <- float * diff(par("usr")[3:4])
  col <- rep_len(col, 3)
  put <- function(y, values, adj, col) text(across, y, values[shown], adj = adj, col = col, cex = cex, font = font, ...)
  put(up + lift, round(100 * x$edges$au), c(1.2, 0), col[1])
  if (showBP) put(up + lift, round(100 * x$edges$bp), c(-0.2, 0), col[2])
  if (print.num) put(up - lift, shown, c(0.5, 1), col[3])
}

lines.trueTree <- function(x, alpha = 0.95, pv = "au", type = "geq", col = 2, lwd = 2, ...) {
  passes <- switch(match.arg(type, c("geq", "leq", "gt", "lt")), geq = `>=`, leq = `<=`, gt = `>`, lt = `<`)
  at <- .pvboot$places(x$hclust)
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

pvrect <- .pvboot$from_pvclust("pvrect")
pvpick <- .pvboot$from_pvclust("pvpick")
msplot <- .pvboot$from_pvclust("msplot")
seplot <- .pvboot$from_pvclust("seplot")
