"""Galleries, noise models, matching, thresholds and metrics."""
