"""Prints a kernel with a chain of N products, which freezes and stores each."""

import sys

LINKS = int(sys.argv[1])
print("define spir_kernel void @k(ptr addrspace(1) %p) {")
print("  %v0 = load i32, ptr addrspace(1) %p")
for link in range(1, LINKS + 1):
    print(f"""  %v{link} = mul nsw i32 %v{link - 1}, 3
  %frozen{link} = freeze i32 %v{link}
  store i32 %frozen{link}, ptr addrspace(1) %p""")
print(f"""  %shifted = shl i32 1, %v{LINKS}
  %last = freeze i32 %shifted
  store i32 %last, ptr addrspace(1) %p
  ret void
}}""")
