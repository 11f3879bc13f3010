; Only work-items below %n store.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @clip(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %store, label %done

store:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %n, ptr addrspace(1) %place
  br label %done

done:
  ret void
}
