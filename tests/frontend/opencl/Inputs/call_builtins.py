"""Turns clang's opencl-c.h into a kernel that calls each function once.

The header's conditions stay, so the front end's own macros decide which calls it sees.
"""

import re
import sys

text = re.sub(r"/\*.*?\*/|//[^\n]*|\\\n", "", open(sys.argv[1]).read(), flags=re.DOTALL)
condition = r"^ *# *(?:if|el|endif|define __opencl|undef __opencl).*"
declaration = r"^[\w \t*]*\b__ovld\b[\w\s*]*?(\w+) *\(([^()#;]*)\);"
print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
print("kernel void nothing() {}\nkernel void calls() {\nchar bytes[128];")
for found in re.finditer(f"{condition}|{declaration}", text, flags=re.MULTILINE):
    name, parameters = found.groups()
    if not name:
        print(found[0])
    elif not re.search("image|sampler|queue_t|clk_event|ndrange|reserve_id", name + parameters):
        types = [re.sub(r"(?<=[\w*])(?<!const)(?<!unsigned)\b *\b\w+$|(?<=\*) *\w+$", "",
                        " ".join(each.split())) for each in parameters.split(",")]
        operands = [f"({each})0" if "*" in each else f"*({each} private *)bytes"
                    for each in types if each not in ("", "void")]
        print(f"(void){name}({', '.join(operands)});")
print("}")
