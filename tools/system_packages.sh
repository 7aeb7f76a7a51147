#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing. The argument is the Python that will be used.
set -eu
python=$1

# The ROS messages are compiled, and Open3D links the libraries.
wanted="g++ libegl1 libgl1 libgomp1 libusb-1.0-0 libx11-6"
# For the review window, and its tests.
wanted="$wanted fonts-dejavu-core fonts-droid-fallback libdbus-1-3 libfontconfig1 libglib2.0-0 libxcb-cursor0"
wanted="$wanted libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0"
wanted="$wanted libwayland-cursor0 libxkbcommon-x11-0 xdotool xvfb"
if ! command -v apt-get > /dev/null; then
  echo "There is no apt-get here. Make sure that your system's equivalents of these are installed: $wanted" >&2
  exit 0
fi
"$python" -c 'import ensurepip' 2> /dev/null || wanted="$wanted $(basename "$python")-venv"
"$python" -c 'import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_config_h_filename()))' ||
  wanted="$wanted $(basename "$python")-dev"

missing=
for package in $wanted; do
  dpkg-query --show --showformat '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
if [ -n "$missing" ]; then
  sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  echo "Installing$missing" >&2
  $sudo apt-get update
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
fi

"$python" -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' || {
  echo "Python 3.11 or 3.12 is needed, and $python is neither. Install one, or run: make PYTHON=/path/to/it" >&2
  exit 1
}
