; Private memory that a callee only reads. Labels are model-labelled.
target triple = "amdgcn-amd-amdhsa"

define internal i32 @reads(ptr addrspace(5) %p) {
  %u.first = load i32, ptr addrspace(5) %p
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  %d.second = load i32, ptr addrspace(5) %at
  %d.both = load i64, ptr addrspace(5) %p
  ret i32 %u.first
}

define amdgpu_kernel void @lends(i32 %n) {
  %slot = alloca [3 x i32], addrspace(5)
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %middle = getelementptr i8, ptr addrspace(5) %slot, i32 4
  %last = getelementptr i8, ptr addrspace(5) %slot, i32 8
  store i32 %tid, ptr addrspace(5) %slot
  store i32 %n, ptr addrspace(5) %middle
  store i32 %tid, ptr addrspace(5) %last
  %u.result = call i32 @reads(ptr addrspace(5) %middle)
  %u.after = load i32, ptr addrspace(5) %middle ; the call has changed nothing
  ret void
}

define internal i32 @reads_for_two(ptr addrspace(5) %p) {
  %d.value = load i32, ptr addrspace(5) %p
  ret i32 %d.value
}

define amdgpu_kernel void @lends_twice(i32 %n) {
entry:
  %slot = alloca i32, addrspace(5)
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %n, ptr addrspace(5) %slot
  %u.before = call i32 @reads_for_two(ptr addrspace(5) %slot)
  %low = icmp ult i32 %tid, 3
  br i1 %low, label %change, label %join
change:
  store i32 7, ptr addrspace(5) %slot
  br label %join
join:
  %d.after = call i32 @reads_for_two(ptr addrspace(5) %slot)
  ret void
}

define internal void @aliases(ptr addrspace(5) %from, ptr addrspace(5) captures(none) %to) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %tid, ptr addrspace(5) %to
  %d.value = load i32, ptr addrspace(5) %from
  ret void
}

define internal void @changes_its_copy(ptr addrspace(5) byval(i32) %p) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %tid, ptr addrspace(5) %p
  %d.value = load i32, ptr addrspace(5) %p
  ret void
}

define amdgpu_kernel void @cannot_lend(i32 %n) {
  %slot = alloca i32, addrspace(5)
  store i32 %n, ptr addrspace(5) %slot
  call void @changes_its_copy(ptr addrspace(5) byval(i32) %slot)
  call void @aliases(ptr addrspace(5) %slot, ptr addrspace(5) %slot)
  ret void
}
