"""Prints a kernel of N stages, each a barrier that may be skipped and then a store.

With `always` as a second argument, no barrier is skipped.
"""

import sys

print("declare void @lw.barrier(i32)")
print("define spir_kernel void @k(ptr addrspace(1) %out, i32 %skipped) {")
for stage in range(int(sys.argv[1])):
    if sys.argv[2:] != ["always"]:
        print(f"""  %skips{stage} = icmp eq i32 %skipped, {stage}
  br i1 %skips{stage}, label %join{stage}, label %wait{stage}
wait{stage}:""")
    print(f"""  call void @lw.barrier(i32 2)
  br label %join{stage}
join{stage}:
  store i32 {1000 + stage}, ptr addrspace(1) %out""")
print("  ret void\n}")
