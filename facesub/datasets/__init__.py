"""From users' files to face crops: images, layouts, manifests, detection and protocols."""
