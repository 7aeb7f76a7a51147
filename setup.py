"""Makes pip build the ROS messages, with the CMakeLists.txt that colcon uses."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "action_annot"
SOURCE = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):
    def run(self) -> None:
        Path(self.build_temp).mkdir(parents=True, exist_ok=True)
        prefix = self._install_under(Path(mkdtemp(dir=self.build_temp)).resolve())
        (built,) = prefix.glob(f"**/*-packages/{PACKAGE}")
        package = (SOURCE if self.editable_mode else Path(self.build_lib)) / PACKAGE
        for name in ("msg", "srv"):
            shutil.rmtree(package / name, ignore_errors=True)
            shutil.copytree(built / name, package / name, ignore=shutil.ignore_patterns("*.c", "__pycache__"))
        for extension in built.glob("*.so"):
            (package / extension.name).unlink(missing_ok=True)  # A running node may have it mapped.
            shutil.copy(extension, package)
        # ROS finds type support libraries and shared files under the environment's prefix.
        data = [*prefix.glob("lib/*.so"), *prefix.glob(f"lib/{PACKAGE}/*"), *prefix.glob("share/**/*")]
        self.distribution.data_files = [
            (str(path.parent.relative_to(prefix)), [str(path)]) for path in data if path.is_file()
        ]

    def _install_under(self, folder: Path) -> Path:
        # pip keeps the build requirements apart from sys.prefix.
        ros = str(Path(find_spec("rosidl_adapter").origin).parents[4])
        environment = os.environ | {"AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
        settings = {
            "CMAKE_INSTALL_PREFIX": folder / "prefix",
            "CMAKE_BUILD_TYPE": "Release",
            # Halves the time. Not for colcon, where rosidl's version is not pinned.
            "CMAKE_UNITY_BUILD": "ON",
            "CMAKE_UNITY_BUILD_BATCH_SIZE": 0,
            "BUILD_TESTING": "OFF",
            "Python3_EXECUTABLE": sys.executable,
        }
        configure = ["-S", SOURCE, "-B", folder, *(f"-D{key}={value}" for key, value in settings.items())]
        build = ["--build", folder, "--target", "install", "--parallel", str(os.cpu_count())]
        for arguments in (configure, build):
            subprocess.run(["cmake", *arguments], env=environment, check=True)
        return folder / "prefix"

    def get_output_mapping(self) -> dict[str, str]:
        return {}

    def get_outputs(self) -> list[str]:
        return []


class WithDataFiles(Distribution):
    def has_data(self) -> bool:
        """An editable install asks this before it takes the data files along."""
        return self.has_data_files()


# The extension has no sources. It is there to make setuptools run build_ext.
setup(
    ext_modules=[Extension(f"{PACKAGE}.interfaces", [])],
    cmdclass={"build_ext": BuildWithCMake},
    distclass=WithDataFiles,
)
