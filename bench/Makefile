# Builds the benchmarks and the GPU's peers into OUT, which can be copied to a machine without Go.
OUT ?= ../build/bench
PROGRAMS ?= cpubench gpubench growth sweep changes clusterbench
NVCC ?= nvcc
# PTX for the same architecture goes along, so later cards run the peers too.
ARCH ?= sm_90

NATIVE := $(wildcard peers/native/*.cu)

.PHONY: all harness peers
all: harness peers
peers: $(OUT)/libpeers.so

harness:
	go build -trimpath -ldflags='-s -w' -o $(OUT)/ $(PROGRAMS:%=./%)

$(OUT)/libpeers.so: $(NATIVE) peers/native/job.cuh
	mkdir -p $(OUT)
	$(NVCC) -O3 -std=c++17 -arch=$(ARCH) -shared -Xcompiler -fPIC,-fvisibility=hidden \
		-Xlinker -s,-rpath,/usr/local/cuda/lib64 -o $@ $(NATIVE) -lcusparse
