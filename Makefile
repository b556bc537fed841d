# Targets that depend on cuda-headers need the CUDA headers and the driver's link stub; CUDA_HOME
# may be a toolkit or a conda prefix. `.ci/run install` provides one.
BUNDLE ?= build/gpu
BUNDLE_LIMIT_MB := 50
CI_TOOLS := $(or $(WARPBLAS_CI_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/warpblas/ci)
CUDA_HOME ?= $(firstword $(wildcard /usr/local/cuda /opt/cuda $(CI_TOOLS)/cuda13) $(CONDA_PREFIX))
# SuiteSparse:GraphBLAS, by default from where `.ci/run install` puts it.
export WARPBLAS_SUITESPARSE ?= $(wildcard $(CI_TOOLS)/checks/lib/libgraphblas.so)
PACK := XZ_OPT="--x86 --lzma2=preset=1,dict=128MiB,mode=normal,nice=32,depth=8" tar --sort=name -cJf

CUDA_ROOTS := $(wildcard $(CUDA_HOME)/targets/*-linux) $(CUDA_HOME)
CUDA_HEADER := $(firstword $(wildcard $(CUDA_ROOTS:%=%/include/cuda.h)))
CUDA_STUBS := $(wildcard $(CUDA_ROOTS:%=%/lib/stubs) $(CUDA_HOME)/lib64/stubs)
GORGONIA := CGO_ENABLED=1 CGO_LDFLAGS='$(CUDA_STUBS:%=-L%)' \
	CGO_CFLAGS='-O2 -Wno-deprecated-declarations -I$(CURDIR)/cuda/compat -I$(dir $(CUDA_HEADER))'

SMALL := -ldflags='-s -w'
# The folders of the packages whose tests import a package of internal/testing.
importers = $(patsubst $(CURDIR)/%,./%,$(shell \
	go list -f '{{.Dir}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/internal\/testing\/$(1)[]\/ ].*\]/ && $$1 !~ /$(1)/ {print $$1}'))
GPU_PACKAGES = $(call importers,gputest)

.PHONY: build build-static build-gorgonia dist test test-cluster test-simulator forecast test-gpu gpu-bundle bench-bundle bench bench-gpu lint lint-gorgonia api api-check cuda-headers clean

build:
	go build -o bin/grb ./cmd/grb

# For the CPU only, and for images without glibc, such as scratch and Alpine.
build-static:
	CGO_ENABLED=0 go build -tags nogpu -o bin/grb-static ./cmd/grb

build-gorgonia: cuda-headers
	$(GORGONIA) go build -tags cuda -o bin/grb-gorgonia ./cmd/grb

dist:
	scripts/dist

test:
	go test ./...

# Needs MPI, and WARPBLAS_TEST_MPIEXEC set to its launcher.
test-cluster:
	go test -p 1 -timeout 30m $(CLUSTER_FLAGS) -run Cluster $(call importers,mpitest)

# The GPU tests on the CPU. Needs g++.
test-simulator:
	WARPBLAS_TEST_GPU=simulator go test -timeout 30m $(GPU_PACKAGES)

# Records which GPU programs each of grb's jobs compiles, in cmd/grb/internal/forecast/programs.txt. Needs g++.
forecast:
	WARPBLAS_TEST_GPU=simulator go test ./cmd/grb -count=1 -timeout 30m -run ForecastHolds -forecast

# Fails without a GPU. One package at a time, as some tests fill the card's memory.
GPU_TEST = WARPBLAS_TEST_GPU=required go test -count=1 -p 1
test-gpu:
	$(GPU_TEST) $(GPU_PACKAGES)
ifeq ($(CUDA_HEADER),)
	@echo "The gorgonia binding was not tested: set CUDA_HOME to a folder with the CUDA headers."
else
	$(GORGONIA) $(GPU_TEST) -tags cuda $(GPU_PACKAGES)
endif

# The GPU tests and grb under both bindings, and the benchmarks, for a machine without Go.
# To stay small it is packed with a dictionary that spans neighbouring binaries.
gpu-bundle: cuda-headers
	$(RM) -r $(BUNDLE)/tests
	set -e; for package in $(GPU_PACKAGES); do \
		go test -c $(SMALL) -o $(BUNDLE)/tests/$$package/purego.test $$package; \
		if [ -d $$package/testdata ]; then cp -R $$package/testdata $(BUNDLE)/tests/$$package; fi; \
		$(GORGONIA) go test -c $(SMALL) -tags cuda -o $(BUNDLE)/tests/$$package/gorgonia.test $$package; \
	done
	go build $(SMALL) -o $(BUNDLE)/grb ./cmd/grb
	$(GORGONIA) go build $(SMALL) -tags cuda -o $(BUNDLE)/grb-gorgonia ./cmd/grb
	$(MAKE) -C bench OUT=$(abspath $(BUNDLE)) $(if $(shell command -v $(or $(NVCC),nvcc)),all,harness)
	cp scripts/run-bundle $(BUNDLE)/run
	$(PACK) $(BUNDLE).tar.xz -C $(dir $(BUNDLE)) $(notdir $(BUNDLE))
	@size=$$(( $$(wc -c <$(BUNDLE).tar.xz) / 1000000 )); echo "$(BUNDLE).tar.xz has $$size MB"; \
		[ $$size -lt $(BUNDLE_LIMIT_MB) ] || { echo "which is over the limit of $(BUNDLE_LIMIT_MB)"; exit 1; }

# The CPU benchmarks with SuiteSparse and its OpenMP, for a machine with neither Go nor a network.
bench-bundle:
	@[ -n "$(WARPBLAS_SUITESPARSE)" ] || { echo "Run '.ci/run install', or set WARPBLAS_SUITESPARSE to libgraphblas.so."; exit 1; }
	$(MAKE) -C bench harness OUT=$(abspath build/cpu) PROGRAMS='cpubench growth sweep'
	cp -L $(WARPBLAS_SUITESPARSE) build/cpu/libgraphblas.so.9
	cp -L $$(ldd $(WARPBLAS_SUITESPARSE) | awk '/omp\.so/ {print $$3}') build/cpu
	$(PACK) build/cpu.tar.xz -C build cpu

bench:
	$(MAKE) -C bench harness
	build/bench/cpubench $(BENCH_FLAGS)

bench-gpu:
	$(MAKE) -C bench
	build/bench/gpubench $(BENCH_FLAGS)

# golangci-lint runs go vet too.
lint:
	golangci-lint run ./...
	cd bench && golangci-lint run ./...
	ruff check --no-cache bench
	mypy --strict --ignore-missing-imports --cache-dir=/dev/null bench/peers/*.py

lint-gorgonia: cuda-headers
	$(GORGONIA) golangci-lint run --build-tags cuda ./cuda/...

# Records additions to the public API.
api: cuda-headers
	$(GORGONIA) scripts/api record

api-check: cuda-headers
	$(GORGONIA) scripts/api check

cuda-headers:
	@[ -n "$(CUDA_HEADER)" ] || { echo "No cuda.h under CUDA_HOME='$(CUDA_HOME)'. Install the CUDA toolkit, or" \
		"cuda-cudart-dev and cuda-driver-dev from conda-forge, and set CUDA_HOME."; exit 1; }

clean:
	$(RM) -r bin build
