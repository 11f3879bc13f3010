// Memory of every kind can be read and written in any type.
// RUN: %{lavapipe} %s --kernel in_private --global 4 --arg out=zeros:4 --print out \
// RUN:   | FileCheck %s --check-prefix=PRIVATE
// RUN: %{lavapipe} %s --kernel in_local --global 16 --local 16 --arg out=zeros:16 --print out \
// RUN:   | FileCheck %s --check-prefix=LOCAL
// RUN: %{lavapipe} %s --kernel in_table --global 4 --arg out=zeros:4 --print out \
// RUN:   | FileCheck %s --check-prefix=TABLE
// RUN: %{lavapipe} %s --kernel unaligned --global 4 --local 4 --arg records=random:32 \
// RUN:   --arg out=zeros:4 --print out --print records
// RUN: lanewise compile %s --target opencl -o %t && spirv-val --target-env opencl1.2 %t
// RUN: lanewise compile %s --target vulkan -o %t && spirv-val --target-env vulkan1.1 %t

// Without narrow integers, a byte in a buffer is part of a word that others may be writing.
// RUN: lanewise compile %s --kernel unaligned --target vulkan --without Int8,Int16 -S -o - \
// RUN:   | FileCheck %s --check-prefix=WORDS --implicit-check-not=Int8 --implicit-check-not=8Bit
// WORDS: OpAtomicAnd
// WORDS: OpAtomicOr

// PRIVATE: 8589934847 8589999873 8606646273 12868124673
kernel void in_private(global ulong *out) {
  uint words[4] = {1, 2, 3, 4};
  ((uchar *)words)[get_global_id(0)] = 255;
  out[get_global_id(0)] = vload2(get_global_id(0) / 4, words).x + ((ulong)words[1] << 32);
}

// Neighbours write the bytes of one word at the same time.
// LOCAL: 50462976 117835012 185207048 252579084 50462976
kernel void in_local(global uint *out) {
  local uint words[4];
  uint id = get_local_id(0);
  ((local uchar *)words)[id] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = words[id % 4];
}

constant struct {
  char letter;
  short number;
  double real;
} table[] = {{'a', -1, 0.5}, {'b', -2, 1.5}, {'c', -3, 2.5}, {'d', -4, 3.5}};

// TABLE: 96.5 97.5 98.5 99.5
kernel void in_table(global float *out) {
  uint id = get_global_id(0);
  out[id] = table[id].letter + table[id].number + table[id].real;
}

typedef struct __attribute__((packed)) {
  uchar tag;
  ulong key;
  ushort3 parts;
} Record;

kernel void unaligned(global uint *records, global ulong *out) {
  local Record shared[4];
  uint id = get_local_id(0);
  global Record *mine = (global Record *)records + id;
  shared[id] = *mine;
  shared[id].key += mine->tag;
  barrier(CLK_LOCAL_MEM_FENCE);
  mine->key = shared[3 - id].key * 3;
  out[id] = shared[3 - id].parts.z;
}
