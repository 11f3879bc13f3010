// Recursion, function pointers, virtual calls and the device's heap.
// RUN: %{agree} %s --kernel recursive --global 16 --local 8 --arg out=zeros:48 --print out | FileCheck %s --check-prefix=RECURSIVE
// RUN: %{agree} %s --kernel indirect --global 8 --local 8 --arg out=zeros:24 --print out | FileCheck %s --check-prefix=INDIRECT
// RUN: %{refused} lanewise run %s --kernel endless --global 1 --arg out=zeros:1 | FileCheck %s --check-prefix=ENDLESS
// RUN: %{refused} lanewise compile %s --kernel indirect --target amdgcn -o %t | FileCheck %s --check-prefix=GPU

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Pair {
  int depth, sum;
};
__device__ void odd(Pair pair, int *result);
// A callee writes to its caller's variable, and each call has its own copy of the struct.
__device__ int even(Pair pair) {
  if (pair.depth-- == 0)
    return pair.sum;
  int inner = 0;
  odd(pair, &inner);
  return inner + pair.depth;
}
__device__ void odd(Pair pair, int *result) {
  pair.sum += 100;
  *result = even(pair);
}

__device__ int leaves(int depth) {
  int total = depth == 0;
  for (int child = 0; child < depth; ++child)
    total += leaves(child);
  return total;
}

// RECURSIVE: 0 1 1 2 3 5 8 13 21 34 55 89 144 233 377 610
// RECURSIVE-SAME: 0 100 201 303 0 100 201 303
// RECURSIVE-SAME: 1 1 2 4 8 16 32 64
__global__ void recursive(int *out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = fibonacci(id);
  out[16 + id] = even({id % 4, 0});
  out[32 + id] = leaves(id % 8);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Twice : Shape {
  Shape *part;
  __device__ Twice(Shape *part) : part(part) {}
  __device__ ~Twice() override { delete part; }
  __device__ int area() const override { return 2 * part->area(); }
};

__device__ int negate(int x) { return -x; }
__device__ int triple(int x) { return 3 * x; }
__device__ int (*operations[])(int) = {negate, triple};

// INDIRECT: 0 3 -2 9 -4 15 -6 21
// INDIRECT-SAME: 0 2 4 18 16 50 36 98
// INDIRECT-SAME: 1 1 1 1 1 1 1 1
// GPU: calls.cu:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}not supported
__global__ void indirect(int *out) {
  const int id = threadIdx.x;
  const long long start = clock64();
  out[id] = operations[id % 2](id);
  Shape *shape = new Square(id);
  if (id % 2)
    shape = new Twice(shape);
  out[8 + id] = shape->area();
  delete shape;
  out[16 + id] = clock64() >= start;
}

// ENDLESS: calls.cu:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}traps
__device__ int down(int n) { return n == 7 ? 0 : 1 + down(n - 1); }
__global__ void endless(int *out) { *out = down(*out); }
