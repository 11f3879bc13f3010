; LLVM's loop vectorizer finds the lane that leaves a loop early with this intrinsic.
; RUN: %{agree} %s --global 3 --local 3 --arg masks=0,0,5,1,0,0,0,0,1,0,0,1 --arg out=zeros:3 \
; RUN:   --print out | grep -x '2 4 0'

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @first(ptr addrspace(1) %masks, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %masks, i32 %id
  %words = load <4 x i32>, ptr addrspace(1) %from
  %mask = icmp ne <4 x i32> %words, zeroinitializer
  %first = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %mask, i1 false)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %first, ptr addrspace(1) %to
  ret void
}
