# The CPU seconds that BDgraph's rgwish takes. Its draws are not exact on a graph that is not chordal.
# Each line of the input holds: vertices, delta, draws, the adjacency matrix, the scale matrix.
suppressMessages(library(BDgraph))

for (line in readLines(commandArgs(trailingOnly = TRUE)[1])) {
  case <- scan(text = line, quiet = TRUE)
  p <- case[1]
  adjacency <- matrix(case[3 + seq_len(p * p)], p)
  scale <- matrix(case[3 + p * p + seq_len(p * p)], p)
  cat(system.time(rgwish(case[3], adjacency, b = case[2], D = scale))[["user.self"]], "\n")
}
