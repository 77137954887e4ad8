# Writes the 25 items of psychTools::bfi to a CSV file.
write.csv(psychTools::bfi[1:25], commandArgs(trailingOnly = TRUE)[1], row.names = FALSE)
