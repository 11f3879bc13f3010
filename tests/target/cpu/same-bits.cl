// A result must not depend on the variant, even where the source allows contraction or fast math.
// Left to itself, LLVM would estimate the quotients for a vector, and divide for a scalar.
// RUN: for width in 1 4 8 16; do for flags in "" -cl-fast-relaxed-math; do \
// RUN:   lanewise run %s $flags --width $width --global 4096 --arg in=random:4096 --arg out=zeros:4096 \
// RUN:     --arg n=3 --out out=%t.$width$flags.bin || exit; done; done
// RUN: for width in 4 8 16; do cmp %t.1.bin %t.$width.bin && \
// RUN:   cmp %t.1-cl-fast-relaxed-math.bin %t.$width-cl-fast-relaxed-math.bin || exit; done
kernel void k(global const float *in, global float *out, int n) {
  float x = in[get_global_id(0)], product = x * 0.7f;
  if (x > 0.5f)
    x += product;
  out[get_global_id(0)] = (n * 0.1f + x) / (x + 3) + rsqrt(x + 1) + native_recip(x + 2);
}
