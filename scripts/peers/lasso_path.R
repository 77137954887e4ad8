# A path at a peer's default tolerance: its name, a file of doubles that holds S, the penalties.
# Prints the package's version, and the least CPU seconds of as many runs as fit in two seconds.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(arguments[1], character.only = TRUE))
entries <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
S <- matrix(entries, sqrt(length(entries)))
alphas <- as.numeric(arguments[-(1:2)])

by_glassofast <- function(warm) {
  fit <- NULL
  for (alpha in alphas) {
    start <- if (warm && !is.null(fit)) "warm" else "cold"
    fit <- glassoFast(S, alpha * (1 - diag(nrow(S))), start = start, w.init = fit$w, wi.init = fit$wi)
  }
}

seconds <- function(job) {
  times <- c()
  while (sum(times) < 2) times <- c(times, sum(system.time(job())[1:2]))
  min(times)
}

cat(format(packageVersion(arguments[1])), "")
if (arguments[1] == "huge") {
  cat(seconds(function() huge(S, lambda = alphas, method = "glasso", verbose = FALSE)))
} else {
  cat(min(seconds(function() by_glassofast(FALSE)), seconds(function() by_glassofast(TRUE))))
}
