# The short way in. Each target fetches the packages, builds and runs; CMake does the work.
#
#   make demo                  one scene on every backend
#   make test                  every test; TESTS=regex picks some
#   make bench                 the benchmark; BENCH="pile stacks" picks some
#   make figures               the benchmark and the mechanics, written into docs/
#   make install PREFIX=...    libraries, headers and the physics command
#
# PRESET names a preset of CMakePresets.json, and CMAKE_ARGS adds to it.

PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)

BUILD := build/$(PRESET)
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

ifneq ($(shell command -v ninja),)
export CMAKE_GENERATOR ?= Ninja
endif

.PHONY: all demo test bench figures install packages configure clean

all: configure
	$(COMPILE)

# If the viewer cannot open, it says why in one line, and the comparison is printed instead.
demo: configure
	$(COMPILE) --target demo
	@{ [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; } && $(COMPILE) --target physics_installed && \
	    $(BUILD)/bin/physics view --side-by-side || $(BUILD)/bin/demo

test: all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 600 -R '$(or $(TESTS),.)'

bench: configure
	$(COMPILE) --target bench
	@$(BUILD)/bin/bench $(BENCH)

# For a quiet machine.
figures: all
	$(BUILD)/bin/bench | tee $(BUILD)/bench.md
	bench/publish $(BUILD)/bench.md
	tests/contract/tables update $(BUILD)/bin

install: configure
	$(COMPILE) --target physics_installed
	cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

configure: packages
	@command -v cmake >/dev/null || { echo "CMake 3.21 or later is missing (Debian: apt install cmake)." >&2; exit 1; }
	@cmake --preset $(PRESET) $(CMAKE_ARGS)

# .deps keeps a copy of the list that it was made from, written last, so an interrupted or outdated one is noticed.
packages:
	@if cmp -s environment.yml .deps/environment.yml; then :; \
	elif [ -z "$(CONDA)" ]; then echo "None of micromamba, mamba and conda is here: using the system's packages."; \
	else \
	    [ -d .deps/conda-meta ] && action=update || { action=create; rm -f build/*/CMakeCache.txt; }; \
	    echo "Fetching the packages of environment.yml into .deps (about 600 MB)."; \
	    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(CONDA)" env $$action --quiet --prefix "$(CURDIR)/.deps" \
	        --file environment.yml && cp environment.yml .deps/; \
	fi

clean:
	rm -rf build
