# lavaan's correlations of a CSV file. Prints the CPU seconds, and then the matrix.
# Arguments: the file, lavaan's `missing`, and how many of the first columns are ordinal.
suppressMessages(library(lavaan))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
ordinal <- head(names(table), as.integer(arguments[3]))
estimate <- function(table) suppressWarnings(
  lavCor(table, ordered = intersect(ordinal, names(table)), missing = arguments[2])
)
invisible(estimate(table[1:3]))  # so that loading lavaan's code is not timed
seconds <- system.time(found <- estimate(table))[["user.self"]]
cat(seconds, format(found[names(table), names(table)], digits = 12), "\n")
