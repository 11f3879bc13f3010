FLAGS := -O2 -std=c++14 -Iinclude -I/usr/local/cuda/include -Xcompiler -Wall,-Wextra \
  -gencode arch=compute_70,code=[sm_70,compute_70] -lineinfo

app: main.o count.o libkernels.a
	nvcc main.o count.o -L. -lkernels -lcudart -o $@

libkernels.a: polynomial.o evaluate.o
	nvcc -lib $^ -o $@

%.o: %.cu
	nvcc $(FLAGS) -DCOEFFICIENT=3 -MMD -MP -dc $<

main.o count.o &: host/main.cpp host/count.c
	nvcc $(FLAGS) -c $^

-include *.d
