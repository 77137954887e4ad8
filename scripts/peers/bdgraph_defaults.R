# BDgraph at its defaults, on each table given. The probabilities of the pairs i < j, by rows, go
# to a file beside the table.
suppressMessages(library(BDgraph))
set.seed(0)

for (path in commandArgs(trailingOnly = TRUE)) {
  fit <- bdgraph(as.matrix(read.csv(path, header = FALSE)), cores = 1, verbose = FALSE)
  links <- t(as.matrix(fit$p_links))
  write(links[lower.tri(links)], paste0(path, ".links"), ncolumns = 1)
}
