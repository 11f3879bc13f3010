// RUN: lanewise compile %s --target amdgcn --mcpu gfx1030 -S -o - | FileCheck %s
// RUN: lanewise compile %s --target amdgcn --emit-llvm -o - | FileCheck %s --check-prefix IR
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Clamp to the border on three axes, unnormalized, any LOD, and both filters bilinear.
// IR: image.sample.lz.2d{{.*}}, <4 x i32> <i32 33206, i32 16773120, i32 5242880, i32 0>, i1 false
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

// CHECK-LABEL: {{^}}unused_channels:
// CHECK-NOT: image_get_resinfo
// CHECK-DAG: image_sample_lz {{.*}} dmask:0xa dim:SQ_RSRC_IMG_2D
// CHECK-DAG: image_load {{.*}} dmask:0x4 dim:SQ_RSRC_IMG_3D
// CHECK-DAG: image_load {{.*}} dmask:0x1 dim:SQ_RSRC_IMG_1D_ARRAY unorm d16
// CHECK-DAG: buffer_load_format_xy v
kernel void unused_channels(read_only image2d_t a, read_only image3d_t b,
                            read_only image1d_array_t c, read_only image1d_buffer_t d,
                            global float *out) {
  int i = get_global_id(0);
  float4 texel = read_imagef(a, smooth, (float2)(out[i], 1));
  out[i] = texel.y * texel.w + read_imagei(b, (int4)i).z + read_imageh(c, (int2)i).x +
           read_imagef(d, i).y;
}

// CHECK-LABEL: {{^}}height:
// CHECK: image_get_resinfo {{.*}} dmask:0x2 dim:SQ_RSRC_IMG_2D_ARRAY
kernel void height(write_only image2d_array_t image, global int *out) {
  *out = get_image_height(image);
}

// Each lane may have its own image and sampler, which takes a loop over their descriptors.
// CHECK-LABEL: {{^}}choice:
// CHECK: v_readfirstlane_b32
// CHECK: image_sample_lz
// CHECK: s_cbranch_execnz
float4 fetch(read_only image2d_t image, sampler_t sampler) {
  return read_imagef(image, sampler, (float2)0.25f);
}
kernel void choice(read_only image2d_t a, sampler_t given, global float4 *out) {
  int i = get_global_id(0);
  sampler_t first = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
  out[i] = fetch(a, i % 3 ? first : given);
}
