# Draws a matrix of partial correlations with qgraph's spring layout. Prints the CPU seconds.
# Arguments: a CSV file of the matrix, the PNG file to write, and its width and height in pixels.
suppressMessages(library(qgraph))
arguments <- commandArgs(trailingOnly = TRUE)
weights <- as.matrix(read.csv(arguments[1]))
for (run in 1:2) seconds <- system.time({  # the first also loads qgraph's code
  png(arguments[2], as.integer(arguments[3]), as.integer(arguments[4]), res = 200)
  qgraph(weights, layout = "spring", labels = colnames(weights), theme = "colorblind")
  dev.off()
})
cat(sum(seconds[c("user.self", "sys.self")]), "\n")
