# The entry points. CMake and Ninja do the building, in build/.
#
#   make demo     install what is missing, build, then analyze and run an example
#   make test     install what is missing, build, and run all tests
#   make build    only build
#   make lavapipe a Vulkan device for the tests, in build/lavapipe
#   make glslang  glslang 16 for current GLSL, in build/glslang; needs micromamba
#   make package  a .deb in build/
#   make lint     formatting, clang-tidy, the layer check, flake8 and mypy
#   make sanitize all tests under AddressSanitizer and UndefinedBehaviorSanitizer, in build/checked
#   make races    the tests of the runtime and of the OpenCL driver under ThreadSanitizer
#   make fuzz     PARSER=spirv [SECONDS=1200]
#   make bench    [KERNELS=a,b] [PEERS=a,b] [BENCH_FLAGS=...]
#   make corpus   CORPUS=DIR [TARGET=cpu]

LANEWISE := build/bin/lanewise
JOBS ?= $(shell nproc)
TARGET ?= cpu
SECONDS ?= 1200
CONFIGURE := LDFLAGS=-fuse-ld=lld-22 cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22

.PHONY: build command packages glslang try-glslang lavapipe demo test package lint checked sanitize races fuzz bench corpus clean
# Packages must be there before CMake looks for them. Ninja runs in parallel by itself.
.NOTPARALLEL:

build: try-glslang build/build.ninja
	ninja -C build -j$(JOBS)

command: try-glslang build/build.ninja
	ninja -C build -j$(JOBS) lanewise

build/build.ninja:
	$(CONFIGURE) -B build -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG'

packages:
	@tools/install_packages.sh tools/packages.txt

# Debian 12's own glslang refuses current GLSL. CMake finds this one by itself.
glslang:
	@test -d build/glslang || tools/get_glslang.sh build/glslang

# If it cannot be had, the script says why, and the build goes on with the system's.
try-glslang:
	@test -d build/glslang || tools/get_glslang.sh build/glslang || true

# Debian 12's own lavapipe is too old. The tests find this one by themselves.
lavapipe: build/lavapipe/lavapipe.json

build/lavapipe/lavapipe.json:
	@tools/get_lavapipe.sh $(@D)

demo: packages command
	$(LANEWISE) analyze examples/mandelbrot.cl
	$(LANEWISE) run examples/mandelbrot.cl --global 1280,960 --arg pixels=zeros:1280x960 \
	  --arg limit=500 --repeat 3 --out pixels=build/mandelbrot.png
	@echo 'The picture is build/mandelbrot.png'

test: packages lavapipe build
	ctest --test-dir build -j$(JOBS) --output-on-failure --no-tests=error

# clang-tidy reads the precompiled header and the generated files, so this builds first.
lint: packages build
	@tools/install_packages.sh tools/lint-packages.txt
	JOBS=$(JOBS) tools/lint.sh

package: packages build
	@tools/install_packages.sh tools/deb-packages.txt
	cd build && cpack

checked: packages try-glslang
	@tools/install_packages.sh tools/sanitize-packages.txt
	$(CONFIGURE) -B build/checked -DLANEWISE_CHECKED=ON -DLANEWISE_SHARED=$(abspath ../shared) \
	  -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG'
	ninja -C build/checked -j$(JOBS)

# LLVM's own code is not instrumented, so the marks that its headers make in its allocators are wrong.
sanitize fuzz: export ASAN_OPTIONS = allow_user_poisoning=0:allocator_may_return_null=1
sanitize: export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/leaks.txt:print_suppressions=0

sanitize: checked lavapipe
	ctest --test-dir build/checked -j$(JOBS) --output-on-failure --no-tests=error

fuzz: checked
	$(if $(PARSER),,$(error name one of tests/fuzz/Parsers.cpp: make fuzz PARSER=spirv))
	mkdir -p build/checked/corpus/$(PARSER)
	cd build/checked && LANEWISE_PARSER=$(PARSER) bin/lanewise-fuzz corpus/$(PARSER) \
	  -max_total_time=$(SECONDS) -timeout=10 -rss_limit_mb=2048

races: packages build/build.ninja
	@tools/install_packages.sh tools/sanitize-packages.txt
	cmake -B build -DLANEWISE_SANITIZERS=thread
	ninja -C build -j$(JOBS) lanewise-runtime-tests-thread lanewise-opencl-tests-thread
	build/bin/lanewise-runtime-tests-thread --gtest_repeat=20 --gtest_brief=1
	STRESS_SECONDS=60 build/bin/lanewise-opencl-tests-thread

bench: build
	python3 bench/run.py --kernels '$(KERNELS)' --peers '$(PEERS)' $(BENCH_FLAGS)

corpus: command
	$(if $(CORPUS),,$(error name the folder that holds manifest.tsv: make corpus CORPUS=DIR))
	python3 tools/compile_corpus.py '$(CORPUS)' --target '$(TARGET)' --jobs $(JOBS) $(CORPUS_FLAGS)

clean:
	rm -rf build
