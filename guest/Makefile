# make        builds the kernels into the Python package
# make bare   builds only the one that boots by itself
# make test   runs the subsystem's host tests under ASan with UBSan, and under TSan
# make lint   runs clang-format and clang-tidy
ROOT := $(abspath ..)
BIN := $(ROOT)/.venv/bin
BUILD := ../build
ASSETS := $(ROOT)/server/pagewalk/assets
PACK = PYTHONPATH="$(ROOT)/server" "$(BIN)/python" ../tools/pack_kernel.py "$(ASSETS)"
export PATH := $(BIN):$(PATH)
CMAKE := "$(BIN)/cmake"
ZIG = $(shell "$(BIN)/python" -c "import ziglang; print(ziglang.__path__[0])")/zig
PROGRAMS = $(shell cd .. && find tests/osv benchmarks -name '*.c' -o -name '*.cc')
SOURCES = $(PROGRAMS) $(shell cd .. && find guest agent tests -name '*.cc' -o -name '*.h')
# The sanitizers of GCC 12 and 13 cannot start under the wide randomisation of recent Linux.
NO_ASLR = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: kernel bare wire test test-address test-thread lint format
.SILENT:

kernel: bare
	$(CMAKE) --build $(BUILD)/kernel -- --quiet
	$(CMAKE) --install $(BUILD)/kernel --prefix "$(ASSETS)" >/dev/null
	$(PACK) $(BUILD)/kernel/osv.elf $(BUILD)/kernel/osv-program.elf $(BUILD)/kernel/bench.elf

bare: wire $(BUILD)/kernel/build.ninja
	$(CMAKE) --build $(BUILD)/kernel --target kernel.elf kernel.o -- --quiet
	$(PACK) $(BUILD)/kernel/kernel.elf

wire:
	"$(BIN)/python" ../tools/generate_wire.py

$(BUILD)/kernel/build.ninja:
	$(CMAKE) -G Ninja -S . -B $(@D) --toolchain cmake/zig.cmake -DZIG="$(ZIG)" \
		--log-level=WARNING

$(BUILD)/address/build.ninja: SANITIZERS = address,undefined
$(BUILD)/thread/build.ninja: SANITIZERS = thread
$(BUILD)/address/build.ninja $(BUILD)/thread/build.ninja:
	$(CMAKE) -G Ninja -S . -B $(@D) -DSANITIZERS=$(SANITIZERS) --log-level=WARNING

test: test-address test-thread

# TSan is slow, so it runs two of each stress test's four variants unless PAGEWALK_STRESS is set.
test-thread: FILTER = $(if $(PAGEWALK_STRESS),,--gtest_filter='-*/1:*/2')
test-address test-thread: test-%: wire $(BUILD)/%/build.ninja
	$(CMAKE) --build $(BUILD)/$*
	$(NO_ASLR) $(BUILD)/$*/host_tests --gtest_brief=1 $(FILTER)

format:
	cd .. && "$(BIN)/clang-format" -i $(SOURCES)

# Parsing the standard headers is most of clang-tidy's time, so it reads a folder as one file. Its
# analyser follows included .cc files if that file's name has UnifiedSource in it.
# It cannot read a compile database whose compiler is `zig c++`, so it gets the flags here.
LINTED = tests/host guest/vms agent agent/application guest/apps guest/bench guest/platform/osv/library \
	guest/platform/osv guest/platform/x86 guest/platform/bare guest/platform/host
TIDY = "$(BIN)/clang-tidy" --quiet
# A deep analysis of the folders takes six times as long, so only `make test-long` asks for it.
ANALYSIS = shallow
# Two folders define libc's functions, so they must be read with the headers that they are built with.
OF_ZIG = -nostdinc $(shell "$(ZIG)" c++ -target x86_64-linux-musl -\#\#\# -c -x c++ /dev/null 2>&1 \
	| grep -oE '"-(isystem|D)" "[^"]*"')
lint: wire
	cd .. && "$(BIN)/clang-format" --dry-run --Werror $(SOURCES)
	mkdir -p $(BUILD)/lint
	cd .. && for folder in $(LINTED); do \
		unified=build/lint/UnifiedSource-$${folder##*/}-$${folder%%/*}.cc; \
		find $$folder \( -name library -o -name application \) ! -path $$folder -prune \
			 -o -name launcher -prune \
			-o -name '*.cc' -print | sort | sed 's|.*|#include "&"  // NOLINT|' >$$unified; \
		echo $$unified -- -std=c++2b -Iguest -I. -Ibuild/generated \
			-Xclang -analyzer-config -Xclang mode=$(ANALYSIS) \
			$$(case $$folder in */library | */application) echo '$(OF_ZIG)';; esac); \
	done | xargs -P 4 -L 1 $(TIDY)
	cd .. && $(TIDY) $(PROGRAMS) guest/platform/osv/launcher/*.cc --
