/* How a kernel that was compiled for a CPU is called. */

/* What all work-groups of a launch share. */
typedef struct {
  uint64_t global[3], local[3], groups[3], offset[3];
  /* `vectors` is the number of SIMD vectors that one call runs. */
  uint32_t dimensions, vectors;
  /* Runs printf, in lanewise's own runtime only. Each operand is a word `kind << 32 | components`,
     followed by a word for each component. */
  int32_t (*print)(const char *format, const uint64_t *words, uint32_t operands);
  /* Where the last buffer in local memory ends, as an offset into scratch memory. */
  uint64_t scratch_bytes;
} lanewise_v2_dispatch;

/* Runs the work-group (x, y, z). An argument is the address of a buffer or of a value's bytes. For
   a buffer in local memory it is an offset into `scratch`, past the kernel's own bytes. */
typedef void lanewise_v2_group(const uintptr_t *arguments, const lanewise_v2_dispatch *launch,
                               void *scratch, uint64_t x, uint64_t y, uint64_t z);

/* Returns 1 if a launch may run the kernel's specialized code. Only the work-items from `begin` to
   before `end` then have anything to do. */
typedef int lanewise_v2_test(const uintptr_t *arguments, const lanewise_v2_dispatch *launch,
                             uint64_t begin[3], uint64_t end[3]);

enum { lanewise_v2_scratch_alignment = 4096 };

/* The vectors that a work-group takes. With `by_rows`, each row along x starts a new one. */
static inline uint64_t lanewise_v2_vectors(uint64_t width, int by_rows, const uint64_t local[3]) {
  const uint64_t rows = local[1] * local[2];
  return by_rows ? (local[0] + width - 1) / width * rows : (local[0] * rows + width - 1) / width;
}
