"""The demo: a small shop, two experiments on it, and simulated visitors."""
