"""Studies of rows that stay in their partitions. Workers read the rows, and this process sees sums."""
