"""Configures lit. Every file with one of the suffixes below, outside Inputs, is a test."""

import glob
import json
import os

import lit.formats

build = os.path.abspath(lit_config.params["build"])
shared = os.path.abspath(lit_config.params["shared"])

config.name = "lanewise"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = ".cl .comp .cu .frag .hlsl .ll .mlir .rgen .spvasm .tesc .test".split()
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests", "lit")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(build, "bin"), os.path.join(lit_config.params["glslang"], "bin")]
    + [lit_config.params["llvm"], os.environ["PATH"]]
)

config.environment["LANEWISE_ASSERTIONS"] = "1"
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")

config.substitutions += [
    ("%{build}", build),
    ("%{root}", os.path.dirname(config.test_source_root)),
    ("%{shared}", shared),
    ("%{agree}", os.path.join(config.test_source_root, "Inputs", "agree.sh")),
    ("%{passes}", os.path.join(config.test_source_root, "Inputs", "passes.sh")),
    ("%{lavapipe}", os.path.join(config.test_source_root, "target/spirv/Inputs/agree.sh")),
    ("%{swiftshader}", os.path.join(config.test_source_root, "target/spirv/Inputs/swiftshader.sh")),
    ("%{glslang}", "glslangValidator --quiet -V --target-env vulkan1.2"),
    # Prints the vector code of a file for AVX-512, whatever this machine is.
    ("%{wide}", "lanewise compile --target cpu --mcpu x86-64-v4 --emit-llvm -o -"),
    # Runs a command that must refuse its input with exit status 2, and passes on all it printed.
    ("%{refused}", "sh -c '\"$@\" 2>&1; test $? -eq 2' -"),
]
config.environment["VK_ICD_FILENAMES"] = os.environ.get(
    "VK_ICD_FILENAMES", lit_config.params["lavapipe"]
)
config.environment["SWIFTSHADER"] = lit_config.params["swiftshader"]
# Debian 12's own lavapipe, which lanewise refuses.
for manifest in glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json"):
    with open(manifest) as file:
        if json.load(file)["ICD"]["api_version"].startswith(("1.1.", "1.2.", "1.3.")):
            config.available_features.add("old-lavapipe")
            config.substitutions.append(("%{old-lavapipe}", manifest))
# With these, the tests of SPIR-V also run on an OpenCL device.
if "LANEWISE_SPIRV_DEVICE" in os.environ:
    for name in {"LANEWISE_SPIRV_DEVICE", "OCL_ICD_VENDORS"} & set(os.environ):
        config.environment[name] = os.environ[name]
if lit_config.params.get("checked") == "ON":
    config.available_features.add("sanitized")
    config.environment["LSAN_OPTIONS"] = os.environ.get("LSAN_OPTIONS", "")
if int(lit_config.params["glslang_version"].split(".")[0]) >= 16:
    config.available_features.add("glslang-16")
if os.path.isdir(shared):
    config.available_features.add("shared")
with open("/proc/cpuinfo") as cpuinfo:
    config.available_features.update({"avx2", "avx512f"} & set(cpuinfo.read().split()))
