"""Galleries, the ways to fill and keep them, matching and metrics."""
