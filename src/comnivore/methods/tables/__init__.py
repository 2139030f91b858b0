"""The default for tables: drop the columns that move, and fit an ordinary model."""
