BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
MAKEFLAGS += --no-print-directory

.PHONY: all demo test lint format docs screenshot install deb check-packages bench bench-diagnosis validate \
        validate-live clean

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

screenshot: all
	@scripts/setup test
	@python3 -B scripts/screenshot.py $(BUILD)/weft

install: all
	@cmake --install $(BUILD) --prefix $(PREFIX)

deb: all
	@scripts/setup package
	@cd $(BUILD) && cpack

check-packages: all
	@scripts/setup package
	@/usr/bin/python3 -B packaging/check_packages.py $(BUILD)

bench: all
	@scripts/setup bench
	@python3 -B bench/speed.py $(BUILD)/weft $(if $(HTSIM),--htsim $(HTSIM)) \
	  $(if $(NS3),--ns3 $(NS3) $(NS3_CASE)) $(if $(ONLY),--only $(ONLY))

bench-diagnosis: all
	@scripts/setup bench
	@python3 -B bench/diagnosis.py $(BUILD)/weft
	@python3 -B bench/diagnosis_drain.py $(BUILD)/weft

validate: all
	@scripts/setup bench
	@python3 -B bench/validate.py $(BUILD)/weft

validate-live: all
	@scripts/setup bench
	@python3 -B bench/live.py $(BUILD)/weft

clean:
	rm -rf $(BUILD)
