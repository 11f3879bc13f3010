// Memrefs as parameters, as variables of a kernel, and as globals.
// RUN: %{agree} %s --kernel reverse --global 8 --arg data=iota:8 --print data | FileCheck %s --check-prefix=REVERSE
// RUN: lanewise run %s --kernel reverse --global 8 --arg 0=iota:8 --print 0 --on vulkan | paste -sd ' ' | FileCheck %s --check-prefix=REVERSE
// RUN: %{agree} %s --kernel rows --global 2 --arg matrix=iota:6 --arg matrix.size1=3 --arg sums=zeros:2 \
// RUN:   --arg negate=1 --print sums | FileCheck %s --check-prefix=ROWS
// RUN: %{agree} %s --kernel strided --global 3 --arg view=iota:16 --arg view.offset=1 --arg view.stride0=5 \
// RUN:   --arg out=zeros:3 --print out | FileCheck %s --check-prefix=STRIDED
// RUN: %{agree} %s --kernel tail --global 2 --arg in=iota:6 --arg in.size0=6 --arg out=zeros:2 \
// RUN:   --print out | FileCheck %s --check-prefix=TAIL
// RUN: lanewise compile %s --target opencl -o %t.spv && lanewise compile %s --target vulkan -o %t.spv

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" constant @scales : memref<2xi32> = dense<[1, 10]>

    func.func private @swap(%to: memref<1xi32, #gpu.address_space<private>>, %x: i32) {
      %c0 = arith.constant 0 : index
      memref.store %x, %to[%c0] : memref<1xi32, #gpu.address_space<private>>
      return
    }

    // REVERSE: 3 2 1 0 70 60 50 40
    gpu.func @reverse(%data: memref<?xi32, #gpu.address_space<global>>)
        workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>)
        private(%own: memref<1xi32, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %i = gpu.global_id x
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %x = memref.load %data[%i] : memref<?xi32, #gpu.address_space<global>>
      memref.store %x, %tile[%lane] : memref<4xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %other = arith.subi %c3, %lane : index
      %y = memref.load %tile[%other] : memref<4xi32, #gpu.address_space<workgroup>>
      func.call @swap(%own, %y) : (memref<1xi32, #gpu.address_space<private>>, i32) -> ()
      %z = memref.load %own[%c0] : memref<1xi32, #gpu.address_space<private>>
      %scales = memref.get_global @scales : memref<2xi32>
      %scale = memref.load %scales[%group] : memref<2xi32>
      %result = arith.muli %z, %scale : i32
      memref.store %result, %data[%i] : memref<?xi32, #gpu.address_space<global>>
      gpu.return
    }

    // Of the three open sizes, the kernel needs one.
    // ROWS: -3 -12
    gpu.func @rows(%matrix: memref<?x?xf32>, %sums: memref<?xf32>, %negate: i1) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0.0 : f32
      %row = gpu.global_id x
      %columns = memref.dim %matrix, %c1 : memref<?x?xf32>
      %sum = scf.for %column = %c0 to %columns step %c1 iter_args(%part = %zero) -> f32 {
        %variable = memref.alloca() : memref<f32>
        %x = memref.load %matrix[%row, %column] : memref<?x?xf32>
        memref.store %x, %variable[] : memref<f32>
        %y = memref.load %variable[] : memref<f32>
        %next = arith.addf %part, %y : f32
        scf.yield %next : f32
      }
      %result = scf.if %negate -> f32 {
        %negative = arith.negf %sum : f32
        scf.yield %negative : f32
      } else {
        scf.yield %sum : f32
      }
      memref.store %result, %sums[%row] : memref<?xf32>
      gpu.return
    }

    // STRIDED: 3 8 13
    gpu.func @strided(%view: memref<3x2xi32, strided<[?, 2], offset: ?>>, %out: memref<3xi32>) kernel {
      %i = gpu.global_id x
      %column = memref.subview %view[0, 1] [3, 1] [1, 1]
          : memref<3x2xi32, strided<[?, 2], offset: ?>> to memref<3xi32, strided<[?], offset: ?>>
      %x = memref.load %column[%i] : memref<3xi32, strided<[?], offset: ?>>
      memref.store %x, %out[%i] : memref<3xi32>
      gpu.return
    }

    // The second read passes the end, and is padded.
    // TAIL: 6 209
    gpu.func @tail(%in: memref<?xf32>, %out: memref<2xf32>) kernel {
      %c4 = arith.constant 4 : index
      %pad = arith.constant 100.0 : f32
      %i = gpu.global_id x
      %first = arith.muli %i, %c4 : index
      %four = vector.transfer_read %in[%first], %pad : memref<?xf32>, vector<4xf32>
      %sum = vector.reduction <add>, %four : vector<4xf32> into f32
      memref.store %sum, %out[%i] : memref<2xf32>
      gpu.return
    }
  }
}
