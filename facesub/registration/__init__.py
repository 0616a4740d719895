"""Warps, pyramids and Gauss-Newton registration of images to a subspace."""
