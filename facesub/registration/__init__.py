"""Warps, pyramids and Gauss-Newton registration."""
