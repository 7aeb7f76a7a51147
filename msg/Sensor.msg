# One RGB-D device, named by its topics' namespace.
string name

# Its two cameras.
Camera depth
Camera color
