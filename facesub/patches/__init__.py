"""The default method: a person is a subspace in each patch of a contrast-normalised face."""
