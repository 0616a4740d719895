"""Hamm and Lee's warped subspace."""
