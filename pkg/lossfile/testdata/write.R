# Writes the fixtures of R. Run it in this folder.
real <- outer(0:11, 0:2, function(i, j) ((7 * i + 3 * j + 1) %% 17) / 16)
colnames(real) <- c("small", "medium", "large")
write.csv(real, "losses/real-named-r.csv")
write.csv2(real, "losses/real-named-r-german.csv")
write.table(real, "losses/real-named-r.txt")
write.table(real, "losses/real-named-r.tsv", sep = "\t", quote = FALSE)
write.csv(read.csv("losses/real-named-r.csv"), "losses/real-named-r-round-trip.csv")
write.csv(real > 0.5, "losses/binary-named-r.csv")
write.csv(real[, 1], "losses/column-r.csv")
write.csv(c(large = 0.375, small = 0.125, medium = 0.5), "weights/r.csv")
real[1, 2] <- NA
write.table(real, "refused/na-r.txt", row.names = FALSE, col.names = FALSE)
