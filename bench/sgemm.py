#!/usr/bin/env python3
"""Prints the GFLOP/s of CLBlast's sgemm on the first OpenCL device, and checks its product."""

import random
import sys
import time
from array import array
from ctypes import CDLL, byref, c_float, c_size_t, c_uint64, c_void_p

SIZE = 1024
ALL_DEVICES, ROW_MAJOR, NO_TRANSPOSE = 0xFFFFFFFF, 101, 111


def main() -> int:
    opencl, clblast = CDLL("libOpenCL.so.1"), CDLL("libclblast.so.1")

    def make(name: str, *arguments: object) -> c_void_p:
        function = getattr(opencl, name)
        function.restype = c_void_p
        return c_void_p(function(*arguments, None))

    platform, device = c_void_p(), c_void_p()
    opencl.clGetPlatformIDs(1, byref(platform), None)
    opencl.clGetDeviceIDs(platform, c_uint64(ALL_DEVICES), 1, byref(device), None)
    context = make("clCreateContext", None, 1, byref(device), None, None)
    queue = make("clCreateCommandQueue", context, device, c_uint64(0))

    # Small whole numbers make every sum exact.
    a, b, c = (array("f", random.choices(range(8), k=SIZE * SIZE)) for _ in range(3))
    size, zero, length = c_size_t(SIZE), c_size_t(0), c_size_t(4 * SIZE * SIZE)
    left, right, product = (
        make("clCreateBuffer", context, c_uint64(0), length, None) for _ in range(3))

    def transfer(name: str, buffer: c_void_p, matrix: "array[float]") -> None:
        address = c_void_p(matrix.buffer_info()[0])
        getattr(opencl, name)(queue, buffer, 1, zero, length, address, 0, None, None)

    for buffer, matrix in (left, a), (right, b), (product, c):
        transfer("clEnqueueWriteBuffer", buffer, matrix)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        if status := clblast.CLBlastSgemm(
                ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, size, size, size, c_float(1), left, zero,
                size, right, zero, size, c_float(0), product, zero, size, byref(queue), None):
            sys.exit(f"CLBlast's status is {status}")
        opencl.clFinish(queue)
        times.append(time.perf_counter() - start)
    transfer("clEnqueueReadBuffer", product, c)
    for row, column in zip(random.sample(range(SIZE), 64), random.sample(range(SIZE), 64)):
        terms = zip(a[row * SIZE:(row + 1) * SIZE], b[column::SIZE])
        if c[row * SIZE + column] != sum(x * y for x, y in terms):
            sys.exit(f"the product is wrong in row {row}, column {column}")
    print(2e-9 * SIZE**3 / min(times))
    return 0


if __name__ == "__main__":
    sys.exit(main())
