# Write a public table's correlations as doubles: the package that holds it, and a file.
arguments <- commandArgs(trailingOnly = TRUE)
table <- if (arguments[1] == "huge") {
  data(stockdata, package = "huge")
  diff(log(stockdata$data))
} else {
  data(geneExpression, package = "BDgraph")
  geneExpression
}
writeBin(as.vector(cor(table)), arguments[2])
