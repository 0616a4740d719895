"""Morphable head models and their rendering."""
