"""Words and sentences, and which of them describe the label."""
