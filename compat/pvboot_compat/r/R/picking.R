# Picking and drawing the clades of a result. The pvclust package does most of it.

usual_value <- function(x) if (is.null(x$edges$support)) "au" else "support"

pvpick <- function(x, alpha = 0.95, pv = usual_value(x), type = "geq", max.only = TRUE) {
  from_pvclust("pvpick")(x, alpha, pv, type, max.only)
}

pvrect <- function(x, alpha = 0.95, pv = usual_value(x), type = "geq", max.only = TRUE, border = NULL, ...) {
  if (is.null(border) && identical(pv, "support")) border <- 2
  if (identical(type, "lt")) { # pvclust takes this for "gt"
    x$edges[[pv]] <- -x$edges[[pv]]
    alpha <- -alpha
    type <- "gt"
  }
  from_pvclust("pvrect")(x, alpha, pv, type, max.only, border, ...)
}

seplot <- function(object, type = c("au", "si", "bp"), identify = FALSE, main = NULL, xlab = NULL, ylab = NULL, ...) {
  # pvclust names the axis by the column's position, which is wrong where there is no SI.
  titles <- c(si = "SI p-value", au = "AU p-value", bp = "BP value")
  if (is.null(xlab)) xlab <- titles[[match.arg(type[1], names(titles))]]
  from_pvclust("seplot")(object, type, identify, main, xlab, ylab, ...)
}

msplot <- function(x, edges = NULL, ...) from_pvclust("msplot")(x, edges, ...)

msfit <- function(bp, r, nboot) from_pvclust("msfit")(bp, r, nboot)

plot.pvsupport <- function(x, print.pv = TRUE, print.num = TRUE, float = 0.01, col.pv = c(1, 2, 8), cex.pv = 0.8,
                           font.pv = NULL, main = "Dendrogram with support (left) and AU (right), in percent",
                           sub = paste(x$hclust$method, "linkage"), xlab = paste(x$hclust$dist.method, "distance"),
                           ...) {
  if (is.character(print.pv)) return(NextMethod()) # pvclust's own choice among SI, AU and BP
  plot(x$hclust, main = main, sub = sub, xlab = xlab, ...)
  # Support is rounded down, so that no clade short of 0.95 shows 95.
  if (print.pv) write_values(x, floor(100 * x$edges$support), round(100 * x$edges$au), col.pv, print.num, float,
                             cex = cex.pv, font = font.pv)
  invisible(x)
}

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

# Figures on each side of every clade's branch, and its number below.
write_values <- function(x, left, right, col, print.num, float, ...) {
  shown <- seq_len(nrow(x$edges) - 1)
  across <- places(x$hclust)$middle[shown]
  up <- x$hclust$height[shown]
  lift <- float * diff(par("usr")[3:4])
  col <- rep_len(col, 3)
  text(across, up + lift, left[shown], adj = c(1.2, 0), col = col[1], ...)
  if (!is.null(right)) text(across, up + lift, right[shown], adj = c(-0.2, 0), col = col[2], ...)
  if (print.num) text(across, up - lift, shown, adj = c(0.5, 1), col = col[3], ...)
}
