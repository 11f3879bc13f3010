// For kernels that check themselves. `out` gets the last line on which an expectation failed, or 0,
// and the number of work-items that came to the end.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define EXPECT(...) atomic_max(out, (__VA_ARGS__) ? 0 : __LINE__)
#define EXPECT_ALL(...) EXPECT(all(__VA_ARGS__))
#define FINISH() atomic_inc(out + 1)
