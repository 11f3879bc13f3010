void wait_if(int condition) {
  if (condition) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void right(global int *data) { wait_if(data[0]); }

kernel void first(global int *data) { wait_if(data[get_global_id(0)]); }

kernel void second(global float *data) {
  wait_if(data[get_global_id(0)] < 0);
  data[get_global_id(0)] = smoothstep(0.8f, 0.3f, 0.5f);
}
