"""From depth and colour to tracked, classified objects with skeletons."""
