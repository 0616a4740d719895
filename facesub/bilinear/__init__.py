"""Lee et al.'s bilinear illumination model."""
