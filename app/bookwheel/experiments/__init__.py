"""A/B tests: arms, statistics and results."""
