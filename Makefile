# `make setup` installs everything; the other targets run it themselves.

PYTHON ?= $(firstword $(shell command -v python3.11; command -v python3.12) python3)
BIN := .venv/bin

.PHONY: setup demo test test-colcon lint benchmark benchmark-actions benchmark-tools

setup: .venv/installed
	@$(BIN)/python -m compileall -q action_annot
	@$(BIN)/action-annot models > /dev/null

demo: setup
	$(BIN)/action-annot demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-colcon: setup
	PATH=$(CURDIR)/$(BIN):$$PATH AMENT_PREFIX_PATH=$(CURDIR)/.venv CMAKE_PREFIX_PATH=$(CURDIR)/.venv \
		tools/test_installed.sh \
		test/nodes/test_replay.py::test_a_replay_records_every_frame_set_as_the_offline_run_does \
		test/nodes/test_replay.py::test_losing_a_node_ends_a_replay_with_a_message_and_no_annotation \
		test/nodes/test_live.py::test_status_follows_the_sensors_and_the_example_controller_follows_status

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each target prints the tables of some pages of the manual: see docs/benchmarks.md.
measure = for script in $(1); do $(BIN)/python benchmarks/$$script.py || exit; done

benchmark: setup
	$(BIN)/python benchmarks/contact.py 4 --stock
	$(BIN)/python benchmarks/contact.py 2
	$(call measure,accuracy length speed scaling live)

benchmark-actions: setup
	$(call measure,training recognition recognition_from_pixels prediction activities segmentation few_shot spotting tool_tasks pairs)

benchmark-tools: setup
	$(BIN)/python benchmarks/separation.py 100 101
	$(BIN)/python benchmarks/batch.py 3
	$(call measure,review doubts exports privacy inputs sensor_poses knocks)

.venv/installed: pyproject.toml constraints.txt setup.py CMakeLists.txt tools/system_packages.sh test/readers.txt \
		$(wildcard cmake/* config/* launch/*.py msg/* rviz/* srv/*) action_annot/nodes/table.py
	tools/system_packages.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile --constraint constraints.txt --editable '.[dev,ros,colcon,items,dask]'
	$(BIN)/pip install --no-compile --no-deps --requirement test/readers.txt
	-HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 $(BIN)/hf download --quiet facebook/dinov2-small \
		config.json preprocessor_config.json model.safetensors
	@# pip would compile the libraries' bytecode on one core, and leave the other idle.
	$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' .venv/lib & $(BIN)/action-annot models > /dev/null; wait
	touch $@
