// The analysis speaks of the lines of the MLIR file.
// RUN: lanewise analyze %s | FileCheck %s
gpu.module @kernels {
  gpu.func @k(%out: memref<?xindex>, %n: index) kernel {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    // CHECK: {{divergent.*scf.if|scf.if.*divergent}}
    scf.if %inside {
      memref.store %n, %out[%i] : memref<?xindex>
    }
    gpu.return
  }
}
