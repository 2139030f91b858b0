"""Named columns, and the tests of whether their relation to the label holds."""
