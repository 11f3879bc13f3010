// pages.py knows this file's line numbers.
kernel void sweep_with_a_name_that_is_too_long_for_one_line_of_a_narrow_page(global float *a, global float *out, int n) {
  int i = get_local_id(0);
  float x = a[32 * i]; // </code><img src=x onerror="f()"> a_comment_that_has_no_place_at_all_to_break_it_in_two
  if (i < n)
    while (x > 1)
      x *= 0.9f;
  out[get_global_id(0)] = x;
}
