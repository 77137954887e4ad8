# qgraph's ggmModSelect, with its defaults, on each table named.
# Prints a line for each: the seconds that it took, then the upper triangle of its graph by columns.
suppressMessages(library(qgraph))
pbapply::pboptions(type = "none")
for (file in commandArgs(trailingOnly = TRUE)) {
  table <- as.matrix(read.csv(file))
  seconds <- system.time(found <- ggmModSelect(cor(table), nrow(table), verbose = FALSE))
  cat(seconds[["user.self"]], 1 * (found$graph != 0)[upper.tri(found$graph)], "\n")
}
