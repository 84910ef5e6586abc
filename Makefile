BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
MAKEFLAGS += --no-print-directory

.PHONY: all demo test lint format docs bench validate clean

all:
	@scripts/setup build
	@cmake -S . -B $(BUILD) $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) --target weft -j $(JOBS)

demo: all
	@$(BUILD)/weft compare examples/demo.yaml --out $(BUILD)/demo

test:
	@scripts/setup build test
	@cmake -S . -B $(BUILD) -DWEFT_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) -j $(JOBS)
	@ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

# After `make test`, whose build it reads.
lint:
	@scripts/setup lint
	@scripts/lint $(BUILD) $(JOBS)

format:
	@scripts/setup lint
	@git ls-files -co --exclude-standard '*.cpp' '*.hpp' | xargs clang-format -i

docs: all
	@$(BUILD)/weft reference > docs/reference.md

bench: all
	@scripts/setup bench
	@python3 -B bench/speed.py $(BUILD)/weft $(if $(HTSIM),--htsim $(HTSIM))

validate: all
	@scripts/setup bench
	@python3 -B bench/validate.py $(BUILD)/weft

clean:
	rm -rf $(BUILD)
