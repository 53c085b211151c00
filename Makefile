# A Jetson has only its own python3.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
SIMULATOR := .cache/simulated-cuda
EASYOCR := .cache/easyocr
AXE := .cache/axe/node_modules/axe-core/axe.min.js

.PHONY: setup demo smoke lint test test-quick test-all test-pages test-faults endurance test-easyocr test-simulated test-gpu fuzz benchmarks months pins proto

setup: .venv/.has-unit

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 12) <= sys.version_info < (3, 15) and "bordergate needs Python 3.12 to 3.14, as onnxruntime and CEL have no later builds: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv

# The tests get the CUDA libraries that the image ships.
.venv/.has-dev: PINS := $(shell grep -E '^(cuda-bindings|nvidia-cuda-nvrtc)==' deploy/constraints.txt)
# Peers whose own requirements would bring a second OpenCV, or an old torch.
.venv/.has-dev: BARE := insightface==2.2
.venv/.has-peers: BARE := facenet-pytorch==2.6.0
.PRECIOUS: .venv/.has-%
.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter unit,$*),,[$*])' $(PINS)
	$(if $(BARE),$(BIN)/python -m pip install --quiet --no-deps $(BARE))
	@touch $@

demo: setup
	@$(BIN)/bordergate demo $(if $(MODELS),--models "$(MODELS)")

smoke: .venv/.has-dev
	$(BIN)/pytest --capture=no --quiet tests/test_smoke.py

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(MAKE) --jobs=2 --output-sync=target test-quick test-simulated

test-quick: .venv/.has-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow'

test-all: lint test-simulated test-easyocr .venv/.has-examiner $(AXE)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-pages: .venv/.has-dev $(AXE)
	$(BIN)/pytest tests/test_browser.py tests/test_screens.py

test-faults: .venv/.has-dev
	$(BIN)/pytest tests/faults

endurance: .venv/.has-dev
	$(BIN)/python -m benchmarks.endurance

$(AXE):
	npm install --silent --no-save --no-audit --no-fund --prefix .cache/axe axe-core@4

# In a folder of its own, so that the other tests show that they need no torchvision.
$(EASYOCR): | .venv/.has-train
	$(BIN)/python -m pip install --quiet --no-deps --target $@ easyocr torchvision

test-easyocr: .venv/.has-dev .venv/.has-train $(EASYOCR)
	PYTHONPATH=$(EASYOCR) $(BIN)/pytest tests/test_text_models.py -k easyocr

$(SIMULATOR)/libcuda.so.1: tests/gpu/simulated_driver.cpp engines/cuda/warp.cu
	@mkdir -p $(SIMULATOR)
	$(CXX) -std=c++17 -O2 -Wall -shared -fPIC -I. -Wl,-soname,libcuda.so.1 -o $@ $< -ldl

test-simulated: .venv/.has-dev $(SIMULATOR)/libcuda.so.1
	LD_LIBRARY_PATH=$(CURDIR)/$(SIMULATOR) $(BIN)/pytest tests/gpu

# For example, UNDER='compute-sanitizer --error-exitcode 1 --target-processes all'.
test-gpu: .venv/.has-dev
	$(UNDER) $(BIN)/python -m pytest tests/gpu
	$(BIN)/python -m benchmarks.warp

FUZZ_SECONDS ?= 600
FUZZED := security_object com mrz dg2 trust_file seal boarding_pass licence scanned_text
fuzz: $(FUZZED:%=fuzz-%)

fuzz-%: .venv/.has-fuzz
	$(BIN)/python -m tests.fuzz $* $(FUZZ_SECONDS)

benchmarks: setup .venv/.has-train .venv/.has-peers .venv/.has-examiner
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.lane
	$(BIN)/python -m benchmarks.mrz
	$(BIN)/python -m benchmarks.outlines
	$(BIN)/python -m benchmarks.capture
	$(BIN)/python -m benchmarks.damage
	$(BIN)/python -m benchmarks.face_speed
	$(BIN)/python -m benchmarks.matching
	$(BIN)/python -m benchmarks.liveness
	$(BIN)/python -m benchmarks.faces
	$(BIN)/python -m benchmarks.precision
	$(BIN)/python -m benchmarks.chip
	$(BIN)/python -m benchmarks.barcodes
	$(BIN)/python -m benchmarks.printed
	$(BIN)/python -m benchmarks.tables
	$(BIN)/python -m benchmarks.fields
	$(BIN)/python -m benchmarks.discovery

months: setup
	$(BIN)/python -m appliance.values.months

# JetPack 7.2 has CUDA 13.2.
pins: .venv/.has-dev
	printf '%s\n' 'cuda-bindings==13.2.*' 'nvidia-cuda-nvrtc==13.2.*' | $(BIN)/uv pip compile pyproject.toml \
		--constraints - --extra gpu --universal --python-version 3.12 --only-binary :all: \
		--quiet --no-header --no-annotate --upgrade --output-file deploy/constraints.txt

proto: .venv/.has-dev
	$(BIN)/python -m grpc_tools.protoc -I. --python_out=. --pyi_out=. --grpc_python_out=. appliance/api/v1/*.proto
