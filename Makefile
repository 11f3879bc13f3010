# The entry points. CMake and Ninja do the building, in build/.
#
#   make demo     install what is missing, build, then analyze and run an example
#   make test     install what is missing, build, and run all tests
#   make build    only build
#   make lint     formatting, clang-tidy, the layer check, flake8 and mypy
#   make sanitize the OpenCL driver's tests under AddressSanitizer and ThreadSanitizer
#   make bench    [KERNELS=a,b] [PEERS=a,b] [BENCH_FLAGS=...]
#   make corpus   CORPUS=DIR [TARGET=cpu]

LANEWISE := build/bin/lanewise
JOBS ?= $(shell nproc)
TARGET ?= cpu

.PHONY: build command packages demo test lint sanitize bench corpus clean
# Packages must be there before CMake looks for them. Ninja runs in parallel by itself.
.NOTPARALLEL:

build: build/build.ninja
	ninja -C build -j$(JOBS)

command: build/build.ninja
	ninja -C build -j$(JOBS) lanewise

build/build.ninja:
	LDFLAGS=-fuse-ld=lld-22 cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
	  -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG'

packages:
	@tools/install_packages.sh tools/packages.txt

demo: packages command
	$(LANEWISE) analyze examples/mandelbrot.cl
	$(LANEWISE) run examples/mandelbrot.cl --global 1280,960 --arg pixels=zeros:1280x960 \
	  --arg limit=500 --repeat 3 --out pixels=build/mandelbrot.png
	@echo 'The picture is build/mandelbrot.png'

test: packages build
	ctest --test-dir build -j$(JOBS) --output-on-failure --no-tests=error

# clang-tidy reads the precompiled header and the generated files, so this builds first.
lint: packages build
	@tools/install_packages.sh tools/lint-packages.txt
	JOBS=$(JOBS) tools/lint.sh

sanitize: packages build/build.ninja
	@tools/install_packages.sh tools/sanitize-packages.txt
	cmake -B build '-DLANEWISE_SANITIZERS=address;thread'
	ninja -C build -j$(JOBS) lanewise-opencl-tests-address lanewise-opencl-tests-thread
	build/bin/lanewise-opencl-tests-address
	STRESS_SECONDS=60 build/bin/lanewise-opencl-tests-thread

bench: build
	python3 bench/run.py --kernels '$(KERNELS)' --peers '$(PEERS)' $(BENCH_FLAGS)

corpus: command
	$(if $(CORPUS),,$(error name the folder that holds manifest.tsv: make corpus CORPUS=DIR))
	python3 tools/compile_corpus.py '$(CORPUS)' --target '$(TARGET)' --jobs $(JOBS) $(CORPUS_FLAGS)

clean:
	rm -rf build
