// The stated limits. Input past one is refused with a message that gives the figure.
#pragma once

#include <cstdint>

namespace lanewise::limits {

/// The size of a source file in any language.
constexpr uint64_t sourceBytes = uint64_t(64) << 20;
/// The tokens of OpenCL C or CUDA, with macros expanded.
constexpr uint64_t tokens = 8'000'000;
/// The nesting depth of their expressions and statements (frontend/clang/TokenLimits.h).
constexpr uint64_t nesting = 20'000;
/// The compiler's stack, which is enough for that depth. Only the part that is used takes memory.
constexpr uint64_t stackBytes = uint64_t(256) << 20;
constexpr uint64_t workGroupSize = 4096;
constexpr uint64_t launchSize = uint64_t(1) << 48;
constexpr unsigned threads = 1024;
constexpr unsigned subgroupSize = 64;
constexpr uint64_t localBytes = uint64_t(16) << 20;
/// For each work-item.
constexpr uint64_t privateBytes = uint64_t(16) << 20;
/// A single value, such as an array that is loaded whole.
constexpr uint64_t valueBytes = uint64_t(1) << 20;
/// The total size of a file's constant and initialized variables.
constexpr uint64_t constantBytes = uint64_t(64) << 20;
/// The instructions of a kernel once all its calls are inlined.
constexpr uint64_t inlinedInstructions = 4'000'000;
/// An image's texels with all levels, samples and padding; its mip levels; its extent along one
/// side; and the samples in one texel.
constexpr uint64_t imageTexels = (uint64_t(1) << 31) - 1;
constexpr unsigned imageLevels = 16;
constexpr uint64_t imageSide = (uint64_t(1) << imageLevels) - 1;
constexpr unsigned imageSamples = 64;
/// The size of a SPIR-V module that is read, and its bound on ids, which is the specification's.
constexpr uint64_t spirvBytes = sourceBytes;
constexpr uint64_t spirvIds = 4'194'303;
/// The work of translating it: its instructions and those built from them, with calls inlined and
/// aggregates split.
constexpr uint64_t spirvOperations = 2'000'000;
/// The parts of one SPIR-V aggregate that has to be split into scalars and vectors.
constexpr uint64_t spirvValueParts = 16'384;
/// The elements of an array of descriptors in a shader that runs.
constexpr uint64_t descriptorArray = 256;
/// The pixels of a PNG file that is read.
constexpr uint64_t picturePixels = uint64_t(1) << 28;

} // namespace lanewise::limits
