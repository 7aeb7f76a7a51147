# The package in a colcon workspace on ROS 2 Jazzy.
#   docker build -t action_annot .
#   docker run --rm --network host --ipc host action_annot ros2 launch action_annot live.launch.py
FROM ros:jazzy
SHELL ["/bin/bash", "-c"]
WORKDIR /ws
COPY . src/action_annot

RUN apt-get update \
 && src/action_annot/tools/system_packages.sh python3 \
 && rosdep update --rosdistro jazzy \
 && rosdep install --yes --rosdistro jazzy --from-paths src \
 && rm -rf /var/lib/apt/lists/*

RUN python3 -m venv --system-site-packages /venv \
 && python3 src/action_annot/tools/requirements.py > requirements.txt \
 && /venv/bin/pip install --no-cache-dir --requirement requirements.txt
ENV PATH=/venv/bin:$PATH

RUN source /opt/ros/jazzy/setup.bash && colcon build && source install/setup.bash && action-annot models
ENTRYPOINT ["/bin/bash", "-c", "source /ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["bash"]
