"""Which nuisances are shortcuts, given features, labels and any model's held-out predictions."""
