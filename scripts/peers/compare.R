# NetworkComparisonTest's test of the largest difference: EBICglasso for each group of each
# permutation. The last column of each table holds the groups. Prints the seconds and the p-value.
suppressMessages(library(qgraph))
arguments <- commandArgs(trailingOnly = TRUE)
set.seed(1)
for (file in arguments[-1]) {
  table <- na.omit(read.csv(file))
  values <- table[-ncol(table)]
  largest <- function(groups) {
    networks <- lapply(split(values, groups), function(rows) {
      suppressWarnings(suppressMessages(EBICglasso(cor(rows), nrow(rows), verbose = FALSE)))
    })
    max(abs(networks[[1]] - networks[[2]]))
  }
  groups <- table[[ncol(table)]]
  seconds <- system.time(null <- replicate(as.integer(arguments[1]), largest(sample(groups))))
  cat(seconds[["user.self"]], mean(c(null, Inf) >= largest(groups)), "\n")
}
