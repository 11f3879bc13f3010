// Counts the leading zeros of each element.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @zeros(%data: memref<?xi32>) kernel {
      %i = gpu.global_id x
      %x = memref.load %data[%i] : memref<?xi32>
      %n = math.ctlz %x : i32
      memref.store %n, %data[%i] : memref<?xi32>
      gpu.return
    }
  }
}
