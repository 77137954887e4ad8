# BDgraph's gnorm, given the time that ggmcat took.
# Each line of the input holds: vertices, delta, seconds, the adjacency matrix, the scale matrix.
# Each line of the output holds the estimates of five runs.
suppressMessages(library(BDgraph))
set.seed(0)

for (line in readLines(commandArgs(trailingOnly = TRUE)[1])) {
  case <- scan(text = line, quiet = TRUE)
  p <- case[1]
  adjacency <- matrix(case[3 + seq_len(p * p)], p)
  scale <- matrix(case[3 + p * p + seq_len(p * p)], p)
  estimate <- function(draws) gnorm(adjacency, b = case[2], D = scale, iter = draws)

  # Only the draws are charged, not the set-up of a call.
  trial <- if (p > 20) 1000 else 20000
  estimate(100)
  start <- Sys.time()
  estimate(trial)
  rate <- trial / as.numeric(Sys.time() - start, units = "secs")
  draws <- max(1000, ceiling(rate * case[3]))
  cat(sprintf("%.15g", replicate(5, estimate(draws))), "\n")
}
