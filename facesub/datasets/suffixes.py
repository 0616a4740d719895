"""The names of image files. The command line needs them before it loads any library."""

import re

IMAGE_SUFFIX = re.compile(
    r"\.(avif|bmp|gif|hei[cf]|jfif|jp2|jpe?g|jpe|p[bgnp]m|png|tiff?|webp)\Z", re.IGNORECASE
)
