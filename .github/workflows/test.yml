name: test
on: [push, pull_request]

jobs:
  wheels:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  jazzy:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag action_annot .
      # ROS's own pytest plugins are not needed.
      - run: >-
          docker run --rm --network none --shm-size 2g --env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 action_annot
          python3 -m pytest -c src/action_annot/pyproject.toml src/action_annot/test
