# What a user of qgraph runs for a network: read a table, and print EBICglasso's edges.
suppressMessages(library(qgraph))
table <- read.csv(commandArgs(trailingOnly = TRUE))
network <- EBICglasso(cor(table, use = "pairwise"), nrow(table))
pairs <- which(network != 0 & upper.tri(network), arr.ind = TRUE)
print(data.frame(a = names(table)[pairs[, 1]], b = names(table)[pairs[, 2]], weight = network[pairs]))
