"""What the regex lab knows: a pattern's pieces in plain words, and how to run one safely."""
