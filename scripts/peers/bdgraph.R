# BDgraph's sampler, given the time that ggmcat took: scatter.csv, N, seconds, edge prior, algorithm.
# Its last line of output is the matrix of edge probabilities.
suppressMessages(library(BDgraph))
set.seed(0)

arguments <- commandArgs(trailingOnly = TRUE)
scatter <- as.matrix(read.csv(arguments[1], header = FALSE))
dimnames(scatter) <- NULL
numbers <- as.numeric(arguments[2:4])

sample_for <- function(iterations) {
  start <- proc.time()[["user.self"]]
  fit <- bdgraph(scatter, n = numbers[1], iter = iterations, burnin = iterations %/% 5,
                 g.prior = numbers[3], df.prior = 3, algorithm = arguments[5], cores = 1,
                 verbose = FALSE)
  list(links = as.matrix(fit$p_links), seconds = proc.time()[["user.self"]] - start)
}

# Longer and longer runs, until one has used at least nine tenths of the time.
iterations <- 10
while ((run <- sample_for(iterations))$seconds < 0.9 * numbers[2]) {
  growth <- 1.2 * numbers[2] / max(run$seconds, 0.001)
  iterations <- ceiling(iterations * if (growth > 15) growth / 10 else growth)
}
cat("\n", sprintf("%.15g", run$links + t(run$links)), "\n")
