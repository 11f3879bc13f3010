# The entry points. CMake and Ninja do the building, in build/.
#
#   make demo     install what the product needs, build it, then run, sanitize and profile CUDA programs
#   make test     install what is missing, build, and run all tests
#   make build    only build; with the tests if `make test` has run
#   make lavapipe a Vulkan device for the tests, in build/lavapipe
#   make glslang  glslang 16 for current GLSL, in build/glslang; needs micromamba
#   make package  a .deb and a tarball in build/
#   make lint     formatting, clang-tidy, the layer check, flake8 and mypy
#   make sanitize all tests under AddressSanitizer and UndefinedBehaviorSanitizer, in build/checked
#   make races    the tests of the runtime and of the OpenCL driver under ThreadSanitizer
#   make fuzz     PARSER=spirv [SECONDS=1200]
#   make bench    [KERNELS=a,b] [PEERS=a,b] [BENCH_FLAGS=...]
#   make corpus   CORPUS=DIR [TARGET=cpu]

LANEWISE := build/bin/lanewise
NVCC := build/bin/lanewise-nvcc
JOBS ?= $(shell nproc)
TARGET ?= cpu
SECONDS ?= 1200
XZ_OPT ?= -6
CONFIGURE := LDFLAGS=-fuse-ld=lld-22 cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22

.PHONY: build command packages test-packages with-tests glslang try-glslang lavapipe demo test package \
  lint checked sanitize races fuzz bench corpus clean
# Packages must be there before CMake looks for them. Ninja runs in parallel by itself.
.NOTPARALLEL:

build: try-glslang build/build.ninja
	ninja -C build -j$(JOBS)

command: try-glslang build/build.ninja
	ninja -C build -j$(JOBS) lanewise

build/build.ninja:
	$(CONFIGURE) -B build -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' -DLANEWISE_TESTS=OFF

with-tests: try-glslang build/build.ninja
	@grep -qx LANEWISE_TESTS:BOOL=ON build/CMakeCache.txt || cmake -B build -DLANEWISE_TESTS=ON

packages:
	@tools/install_packages.sh tools/packages.txt

test-packages:
	@tools/install_packages.sh tools/packages.txt tools/test-packages.txt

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

# `sanitize` and `profile` need the OpenCL driver too, as they cannot know what a program will use.
demo: packages try-glslang build/build.ninja
	ninja -C build -j$(JOBS) lanewise lanewise_cuda_toolkit lanewise_opencl
	@mkdir -p build/demo
	$(NVCC) examples/sum.cu -o build/demo/sum && build/demo/sum
	$(NVCC) examples/race.cu -o build/demo/race
	$(LANEWISE) sanitize -- build/demo/race; test $$? -eq 1
	$(NVCC) examples/transpose.cu -o build/demo/transpose
	$(LANEWISE) profile --format html -o build/demo/profile.html -- build/demo/transpose
	@echo 'The profile is build/demo/profile.html'

test: test-packages lavapipe with-tests build
	ctest --test-dir build -j$(JOBS) --output-on-failure --no-tests=error

# clang-tidy reads the precompiled header and the generated files, so this builds first.
lint: test-packages with-tests build
	@tools/install_packages.sh tools/lint-packages.txt
	JOBS=$(JOBS) tools/lint.sh

package: packages build
	@tools/install_packages.sh tools/release-packages.txt
	cd build && cpack
	cd build && name=$$(bin/lanewise --version | tr ' ' -)-linux-x86_64 && rm -rf $$name && \
	  ../tools/make_portable.sh . $$name && \
	  XZ_OPT='-T$(JOBS) $(XZ_OPT)' tar --owner=0 --group=0 --mode=a+rX,go-w --sort=name \
	    --remove-files -cJf $$name.tar.xz $$name

checked: test-packages try-glslang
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

races: test-packages with-tests
	@tools/install_packages.sh tools/sanitize-packages.txt
	cmake -B build -DLANEWISE_SANITIZERS=thread
	ninja -C build -j$(JOBS) lanewise-runtime-tests-thread lanewise-opencl-tests-thread
	build/bin/lanewise-runtime-tests-thread --gtest_repeat=20 --gtest_brief=1
	STRESS_SECONDS=60 build/bin/lanewise-opencl-tests-thread

bench: with-tests build
	python3 bench/run.py --kernels '$(KERNELS)' --peers '$(PEERS)' $(BENCH_FLAGS)

corpus: command
	$(if $(CORPUS),,$(error name the folder that holds manifest.tsv: make corpus CORPUS=DIR))
	python3 tools/compile_corpus.py '$(CORPUS)' --target '$(TARGET)' --jobs $(JOBS) $(CORPUS_FLAGS)

clean:
	rm -rf build
