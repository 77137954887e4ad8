# Write a public table as CSV: the package that holds it, and a file.
arguments <- commandArgs(trailingOnly = TRUE)
table <- if (arguments[1] == "huge") {
  data(stockdata, package = "huge")
  diff(log(stockdata$data))
} else {
  data(geneExpression, package = "BDgraph")
  geneExpression
}
write.csv(table, arguments[2], row.names = FALSE)
