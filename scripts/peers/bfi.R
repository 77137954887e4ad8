# Writes the 25 items of psychTools::bfi, and any further columns named, to a CSV file.
arguments <- commandArgs(trailingOnly = TRUE)
columns <- c(names(psychTools::bfi)[1:25], arguments[-1])
write.csv(psychTools::bfi[columns], arguments[1], row.names = FALSE)
