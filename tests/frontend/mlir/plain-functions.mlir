// Without a kernel, the public functions are exported, and math reaches both instruction sets.
// RUN: lanewise compile %s --target opencl -S -o - > %t.opencl
// RUN: FileCheck %s --check-prefixes=BOTH,OPENCL --implicit-check-not='"helper" Export' < %t.opencl
// RUN: lanewise compile %s --target vulkan -S -o - > %t.vulkan
// RUN: FileCheck %s --check-prefixes=BOTH,VULKAN --implicit-check-not='"helper" Export' < %t.vulkan

// BOTH-DAG: LinkageAttributes "zeros" Export
// OPENCL-DAG: OpExtInst %uint {{.*}} clz
// VULKAN-DAG: FindUMsb
func.func @zeros(%x: i32) -> i32 {
  %0 = math.ctlz %x : i32
  return %0 : i32
}

// BOTH-DAG: LinkageAttributes "zeros_of_four" Export
// OPENCL-DAG: OpExtInst %v4ushort {{.*}} clz
func.func @zeros_of_four(%x: vector<4xi16>) -> vector<4xi16> {
  %0 = math.ctlz %x : vector<4xi16>
  return %0 : vector<4xi16>
}

// OPENCL-DAG: OpExtInst %float {{.*}} expm1
// OPENCL-DAG: OpExtInst %float {{.*}} log1p
func.func private @helper(%x: f32) -> f32 {
  %0 = math.expm1 %x : f32
  %1 = math.log1p %0 : f32
  return %1 : f32
}

// BOTH-DAG: LinkageAttributes "in_place" Export
func.func @in_place(%data: memref<?xf32>, %i: index) {
  %x = memref.load %data[%i] : memref<?xf32>
  %y = call @helper(%x) : (f32) -> f32
  memref.store %y, %data[%i] : memref<?xf32>
  return
}

// BOTH-DAG: LinkageAttributes "calls_an_export" Export
func.func @calls_an_export(%x: i32) -> i32 {
  %0 = call @zeros(%x) : (i32) -> i32
  return %0 : i32
}
