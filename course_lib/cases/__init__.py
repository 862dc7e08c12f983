"""The running examples: their data, and simulated outside services."""
