
/* One variant of a kernel. `vectors` is 0 unless it is for one local size. */
typedef struct {
  lanewise_v2_group *run;
  uint64_t width, rows, by_rows, vectors, local_bytes, bytes_per_vector;
} lanewise_v2_code;

typedef struct {
  /* `general` suits any launch. If `test` is set and a launch passes it, `special` does the work. */
  lanewise_v2_code general, special;
  lanewise_v2_test *test;
  /* Unless these are 0, the code does runs along `axes[0]`, in tiles of at most this size. */
  uint64_t tile_length, tile_rows, axes[3];
  uint64_t largest_group, most_bytes, local[3];
} lanewise_v2_kernel;

/* Fills in the sizes, or returns 0 if they do not suit the kernel. */
static inline int lanewise_v2_measure(const lanewise_v2_kernel *kernel, lanewise_range range,
                                      lanewise_v2_dispatch *all) {
  uint64_t items = 1, groups = 1;
  while (all->dimensions < 3 && range.global[all->dimensions] != 0)
    ++all->dimensions;
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t local = range.local[d] ? range.local[d] : kernel->local[d];
    if (d < all->dimensions)
      all->global[d] = range.global[d], all->offset[d] = range.offset[d];
    else if (d == 0 || range.global[d] != 0)
      return 0;
    if (local == 0)
      for (local = 256 / items ? 256 / items : 1; all->global[d] % local != 0;)
        --local;
    if (all->global[d] % local != 0 || local > kernel->largest_group / items ||
        (kernel->local[d] && local != kernel->local[d]) || all->global[d] > INT64_MAX / groups)
      return 0;
    items *= all->local[d] = local;
    all->groups[d] = all->global[d] / local;
    groups *= all->global[d];
  }
  return 1;
}

/* Runs `items` work-items from `id` on, along the kernel's first axis. */
static inline void lanewise_v2_run(const lanewise_v2_code *code, const uintptr_t *arguments,
                                   lanewise_v2_dispatch *own, void *scratch, const uint64_t id[3],
                                   uint64_t items) {
  own->local[0] = items;
  own->vectors = (uint32_t)((items + code->width - 1) / code->width);
  if (items != 0)
    code->run(arguments, own, scratch, id[0], id[1], id[2]);
}

/* The special code takes the whole vectors of whole bands of rows, and the general code the rest. */
static inline void lanewise_v2_tile(const lanewise_v2_kernel *kernel, int is_special,
                                    const uintptr_t *arguments, lanewise_v2_dispatch *own,
                                    void *scratch, const uint64_t first[3], const uint64_t end[3]) {
  const uint64_t along = kernel->axes[0], across = kernel->axes[1];
  const uint64_t items = end[along] - first[along], rows = end[across] - first[across];
  const uint64_t whole_rows = is_special ? rows - rows % kernel->special.rows : 0;
  uint64_t id[3] = {first[0], first[1], first[2]};
  for (uint64_t row = 0; row < rows; ++row) {
    const uint64_t whole = row < whole_rows ? items - items % kernel->special.width : 0;
    id[along] = first[along], id[across] = first[across] + row;
    if (whole != 0 && row % kernel->special.rows == 0)
      lanewise_v2_run(&kernel->special, arguments, own, scratch, id, whole);
    id[along] += whole;
    lanewise_v2_run(&kernel->general, arguments, own, scratch, id, items - whole);
  }
}

static inline uint64_t lanewise_v2_vectors_of(const lanewise_v2_kernel *kernel,
                                              const lanewise_v2_code *code, const uint64_t local[3]) {
  if (kernel->tile_length != 0)
    return (kernel->tile_length + code->width - 1) / code->width;
  return code->vectors ? code->vectors : lanewise_v2_vectors(code->width, code->by_rows != 0, local);
}

/* `kinds` has an L for each argument that is the size of a buffer in local memory. */
static inline int lanewise_v2_launch(const lanewise_v2_kernel *kernel, lanewise_range range,
                                     uintptr_t *arguments, const char *kinds) {
  lanewise_v2_dispatch all = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}, 0, 0, NULL, 0};
  uint64_t begin[3], end[3], step[3], counts[3], bytes;
  const lanewise_v2_code *code = &kernel->general;
  int failed = 0;
  if (!lanewise_v2_measure(kernel, range, &all))
    return -1;
  if (kernel->test && kernel->test(arguments, &all, begin, end))
    code = &kernel->special;
  for (unsigned d = 0; d < 3; ++d) {
    if (code == &kernel->general)
      begin[d] = 0, end[d] = all.global[d];
    step[d] = kernel->tile_length == 0 ? all.local[d]
              : d == kernel->axes[0]   ? kernel->tile_length
              : d == kernel->axes[1]   ? kernel->tile_rows
                                       : 1;
    counts[d] = (end[d] - begin[d] + step[d] - 1) / step[d];
  }
  /* A launch with few tiles gets shorter ones, so that all threads have some. */
  for (const uint64_t d = kernel->axes[0]; kernel->tile_length != 0 && step[d] >= 2 * code->width &&
                                           counts[0] * counts[1] * counts[2] < 16;) {
    step[d] /= 2;
    counts[d] = (end[d] - begin[d] + step[d] - 1) / step[d];
  }
  all.vectors = (uint32_t)lanewise_v2_vectors_of(kernel, code, all.local);
  bytes = code->local_bytes + code->bytes_per_vector * all.vectors;
  if (kernel->tile_length != 0)
    bytes += kernel->general.local_bytes +
             kernel->general.bytes_per_vector * lanewise_v2_vectors_of(kernel, &kernel->general, all.local);
  for (size_t index = 0; kinds[index] != 0; ++index)
    if (kinds[index] == 'L') {
      const uint64_t size = arguments[index];
      if (size > kernel->most_bytes)
        return -1;
      arguments[index] = bytes - bytes % lanewise_v2_buffer_alignment + lanewise_v2_buffer_alignment;
      bytes = arguments[index] + size;
    }
  all.scratch_bytes = bytes;
#ifdef _OPENMP
#pragma omp parallel reduction(| : failed)
#endif
  {
    char *memory = (char *)malloc(bytes + lanewise_v2_scratch_alignment);
    lanewise_v2_dispatch own = all;
    failed = memory == NULL;
#ifdef _OPENMP
#pragma omp for schedule(guided)
#endif
    for (uint64_t piece = 0; piece < counts[0] * counts[1] * counts[2]; ++piece) {
      const uint64_t id[3] = {piece % counts[0], piece / counts[0] % counts[1], piece / counts[0] / counts[1]};
      uint64_t first[3], last[3];
      char *scratch;
      if (!memory)
        continue;
      scratch = memory + (0 - (uintptr_t)memory) % lanewise_v2_scratch_alignment;
      for (unsigned d = 0; d < 3; ++d) {
        first[d] = begin[d] + id[d] * step[d];
        last[d] = end[d] - first[d] < step[d] ? end[d] : first[d] + step[d];
      }
      if (kernel->tile_length == 0)
        code->run(arguments, &own, scratch, id[0], id[1], id[2]);
      else
        lanewise_v2_tile(kernel, code == &kernel->special, arguments, &own, scratch, first, last);
    }
    free(memory);
  }
  return failed ? -1 : 0;
}
#endif
