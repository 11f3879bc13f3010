// An access whose strides are known has the cost that `profile` would count for a whole warp.
// RUN: lanewise analyze %s --kernel banks --local 32,32 | grep -v '| *//' | FileCheck %s --check-prefix BANKS
// RUN: lanewise analyze %s --kernel rows --local 16,16 | grep -v '| *//' | FileCheck %s --check-prefix ROWS
// RUN: lanewise analyze %s --kernel sectors --local 256 | grep -v '| *//' | FileCheck %s --check-prefix SECTORS
// RUN: lanewise analyze %s --kernel sectors --local 8 | grep -v '| *//' | FileCheck %s --check-prefix FEW
// RUN: lanewise analyze %s --kernel banks --local 32,32 --format json | FileCheck %s --check-prefix JSON

// JSON: "name": "bad",
// JSON: "pattern": "strided",
// JSON-NEXT: "sectors": null,
// JSON-NEXT: "wavefronts": 32,
// JSON-NEXT: "fewest": 1,
__global__ void banks(float *out) {
  __shared__ float bad[32][32], good[32][33];
  __shared__ double wide[64];
  __shared__ char bytes[32];
  const int x = threadIdx.x, y = threadIdx.y;
  // BANKS: load bad: strided +128 B (32-way bank conflict)
  float sum = bad[x][y];
  // BANKS-NEXT: load good: strided +132 B (conflict-free)
  sum += good[x][y];
  // BANKS-NEXT: load bad: broadcast{{$}}
  sum += bad[y][0];
  // Thirty-two doubles need two wavefronts anyway, and lanes that share a word do not conflict.
  // BANKS-NEXT: load wide: contiguous (conflict-free)
  sum += wide[x];
  // BANKS-NEXT: load wide: strided +16 B (2-way bank conflict)
  sum += wide[2 * x];
  // BANKS-NEXT: load bytes: contiguous (conflict-free)
  out[0] = sum + bytes[x];
}

// A warp covers two rows of this block.
__global__ void rows(float *out, int pitch) {
  __shared__ float tile[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  // ROWS: load tile: strided +64 B along x (8-way bank conflict)
  float sum = tile[x][y];
  // ROWS-NEXT: store out: broadcast along x (2 sectors instead of 1)
  out[64 * y] = sum;
  // ROWS-NEXT: store out: contiguous along x{{$}}
  out[pitch * y + x] = sum;
}

struct Particle {
  float x, y, z;
};

__global__ void sectors(float *a, const float4 *fours, const Particle *particles, float2 *twos) {
  const int i = threadIdx.x;
  // SECTORS: load a: contiguous (coalesced)
  float sum = a[i];
  // SECTORS-NEXT: load a: strided -4 B (coalesced)
  sum += a[255 - i];
  // SECTORS-NEXT: load a: strided +8 B (8 sectors instead of 4)
  // FEW: load a: strided +8 B (2 sectors instead of 1)
  sum += a[2 * i];
  // SECTORS-NEXT: load a: gather{{$}}
  sum += a[i * i];
  // A copy of a struct is one access, although SROA splits it.
  // SECTORS-NEXT: <- load fours: contiguous (coalesced){{$}}
  const float4 four = fours[i];
  // SECTORS-NEXT: <- load fours: contiguous (coalesced){{$}}
  const float4 cached = __ldg(fours + i);
  // SECTORS-NEXT: <- load fours: strided +16 B (16 sectors instead of 4)
  sum += fours[i].y + cached.x;
  // A struct that is aligned to 4 bytes is moved 4 bytes at a time.
  // SECTORS-NEXT: <- load particles: contiguous (12 sectors instead of 4){{$}}
  const Particle p = particles[i];
  // SECTORS-NEXT: <- store twos: contiguous (coalesced){{$}}
  twos[i] = make_float2(sum + p.x + p.y + p.z, four.x + four.y + four.z + four.w);
}
