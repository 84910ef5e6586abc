BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
FIRST_SEED ?= 0
FUZZ_SECONDS ?= 60
MAKEFLAGS += --no-print-directory

.PHONY: all demo test random digests sanitize sanitize-quick sanitize-address sanitize-thread fuzz lint format docs \
        screenshot install deb check-packages bench bench-growth bench-engines bench-diagnosis bench-nccl \
        bench-training validate validate-live clean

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

random:
	@scripts/setup build test
	@cmake -S . -B $(BUILD) -DWEFT_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) --target random_scenarios -j $(JOBS)
	@$(BUILD)/tests/random_scenarios $(FIRST_SEED) $(or $(SCENARIOS),10000) $(BUILD)/random

digests:
	@scripts/setup build test
	@cmake -S . -B $(BUILD) -DWEFT_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD) --target weft random_scenarios -j $(JOBS)
	@WEFT=$(BUILD)/weft /usr/bin/python3 -B tests/cli/test_digests.py --renew

sanitize: sanitize-address sanitize-thread

# The two cannot share a build.
sanitize-address: SANITIZE = address,undefined,float-cast-overflow -D_GLIBCXX_ASSERTIONS
sanitize-thread: SANITIZE = thread
sanitize-address sanitize-thread: sanitize-%:
	@scripts/setup build test
	@cmake -S . -B $(BUILD)/$* -DWEFT_TESTS=ON -DCMAKE_BUILD_TYPE=None $(CMAKE_FLAGS) \
	  -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all" \
	  --log-level=WARNING >/dev/null
	@cmake --build $(BUILD)/$* --target random_scenarios unit_tests network_tests -j $(JOBS)
	@$(BUILD)/$*/tests/unit_tests --gtest_brief=1
	@$(BUILD)/$*/tests/network_tests --gtest_brief=1
	@$(BUILD)/$*/tests/random_scenarios $(FIRST_SEED) $(or $(SCENARIOS),300) $(BUILD)/$*/random

# Without optimisation it builds in a third of the time.
sanitize-quick:
	@scripts/setup build test
	@cmake -S . -B $(BUILD)/quick -DWEFT_TESTS=ON -DCMAKE_BUILD_TYPE=None --log-level=WARNING \
	  -DWEFT_SIMULATOR_ONLY=ON \
	  -DCMAKE_CXX_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all" >/dev/null
	@cmake --build $(BUILD)/quick --target random_scenarios -j $(JOBS)
	@$(BUILD)/quick/tests/random_scenarios 0 40 $(BUILD)/quick/random

# ONLY names targets, which are the folders of tests/fuzz/seeds.
fuzz:
	@scripts/setup build fuzz
	@cmake -S . -B $(BUILD)-fuzz -DWEFT_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
	  $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build $(BUILD)-fuzz --target fuzz -j $(JOBS)
	@tests/fuzz/run $(BUILD)-fuzz $(FUZZ_SECONDS) $(ONLY)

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

bench-growth: all
	@scripts/setup bench
	@python3 -B bench/linear.py $(BUILD)/weft

bench-engines: all
	@scripts/setup bench
	@python3 -B bench/engines.py $(BUILD)/weft

bench-nccl: all
	@scripts/setup bench
	@python3 -B bench/nccl.py $(BUILD)/weft

bench-diagnosis: all
	@scripts/setup bench
	@python3 -B bench/diagnosis.py $(BUILD)/weft
	@python3 -B bench/diagnosis_drain.py $(BUILD)/weft

bench-training: all
	@scripts/setup bench
	@/usr/bin/python3 -B bench/training.py $(BUILD)/weft --fit

validate: all
	@scripts/setup bench
	@python3 -B bench/validate.py $(BUILD)/weft

validate-live: all
	@scripts/setup bench
	@python3 -B bench/live.py $(BUILD)/weft

clean:
	rm -rf $(BUILD)
