// RUN: python3 %S/Inputs/expect.py %s
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

void excused_at_its_call(void) { SYNC; }
void excused_at_one_call(void) { SYNC; } // expect: divergent-barrier

kernel void k(global float *out) {
  if (get_local_id(0) == 0)
    return;
  SYNC; // lanewise: ignore
  SYNC; // expect: divergent-barrier
  SYNC; /* lanewise: ignore(poison-argument, divergent-barrier) the host pads the launch */
  // lanewise: ignore(divergent-barrier)
  SYNC;
  SYNC; // expect: divergent-barrier
  SYNC; // lanewise: ignore(poison-argument) // expect: divergent-barrier
  SYNC; // lanewise: ignored // expect: divergent-barrier
  printf("lanewise: ignore"), SYNC; // expect: divergent-barrier
  excused_at_its_call(); // lanewise: ignore
  excused_at_one_call(); // lanewise: ignore
  excused_at_one_call();
  out[0] = clamp(out[0], 1.0f, 0.0f);
}

// lanewise: ignore-file(poison-argument)
