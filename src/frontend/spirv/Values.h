// The types and values of a module that is being read.
#pragma once

#include "frontend/spirv/Outline.h"
#include "ir/Builtins.h"
#include "ir/Shader.h"

namespace lanewise::spirv {

struct DataType;

/// The MatrixStride and RowMajor decorations of a struct member. A stride of 0 means undecorated.
struct MatrixLayout {
  uint32_t stride = 0;
  bool isRowMajor = false;
};

struct StructMember {
  const DataType *type;
  uint64_t offset = 0;
  MatrixLayout matrix = {};
};

/// A SPIR-V type with its layout in memory, which is that of its decorations or else C's. Addresses
/// are computed as byte offsets, so the layout of the LLVM type does not matter.
struct DataType {
  enum Kind : uint8_t {
    Void,
    Bool,
    Integer,
    Float,
    Vector,
    Matrix,
    Array,
    Struct,
    Pointer,
    Function,
    Image,
    Sampler,
    SampledImage,
    /// A type that kernel IR does not model, such as an acceleration structure.
    Handle,
  };

  Kind kind = Void;
  Id id = 0;
  /// The LLVM type of a value. A matrix is an array of columns, and a sampled image is a pair.
  llvm::Type *ir = nullptr;
  /// The one type that this is made from: a component, column, element, pointee, return type or
  /// image.
  const DataType *element = nullptr;
  /// Zero for an array without a size.
  uint64_t count = 0;
  /// For a function, its parameters.
  std::vector<StructMember> members = {};
  spv::StorageClass storage = spv::StorageClass::Function;
  bool isSigned = false;
  /// An image whose coordinates are relative to the fragment's position.
  bool isSubpassInput = false;
  /// An image that is sampled with coordinates in texels, whatever the sampler says.
  bool isRectangle = false;
  /// A float that is not IEEE's, such as bfloat16, or a vector of them. It is held as an integer.
  bool isEncodedFloat = false;
  /// A handle that stands for data, such as a cooperative matrix, or an aggregate with one.
  bool isUnmodelled = false;
  /// It is or holds an array whose length depends on a specialization constant that is open.
  bool hasOpenLength = false;

  uint64_t size = 0;
  llvm::Align alignment = {};
  /// The bytes from one element to the next. For a pointer it is the ArrayStride, or 0.
  uint64_t stride = 0;
  /// The nodes in the type's tree, with each array element counted, and with one for each array.
  uint64_t parts = 1;
  uint64_t distinctParts = 1;
  unsigned depth = 0;

  bool isAggregate() const { return kind == Matrix || kind == Array || kind == Struct; }
  bool isDescriptor() const { return kind >= Image && !isUnmodelled; }
  uint64_t partCount() const { return kind == Struct ? members.size() : count; }
  const DataType &part(uint64_t index) const {
    return kind == Struct ? *members[index].type : *element;
  }
  const DataType &withoutArrays() const { return kind == Array ? element->withoutArrays() : *this; }
};

/// The size of `type` as a struct member that has the given matrix decorations.
uint64_t sizeOf(const DataType &type, MatrixLayout matrix);
unsigned addressSpaceOf(spv::StorageClass storage);

/// A class of scalars and vectors.
enum class Numbers : uint8_t { Bools, Integers, Floats, Any };

/// The value of an id. For a pointer it also says how to access the memory, which LLVM's untyped
/// pointers cannot.
struct IdValue {
  llvm::Value *ir = nullptr;
  const DataType *type = nullptr;
  /// For a constant that depends on a specialization constant with no given value: its statement.
  const Statement *openDefinition = nullptr;

  const DataType *pointee = nullptr;
  MatrixLayout matrix = {};
  /// The bytes between a vector's components in a column of a builtin-major matrix, or else 0.
  uint32_t componentStride = 0;
  /// This applies to an image value as well as to a pointer.
  bool isVolatile = false;
  /// For an input or output of the stage, the builtin that a load becomes.
  std::optional<BuiltinId> reader = std::nullopt;
  /// For a built-in variable that is computed and not loaded: which one, and the indexed component.
  std::optional<spv::BuiltIn> query = std::nullopt;
  llvm::Value *component = nullptr;
  /// For a pointer to the start of a buffer, the buffer's size in bytes.
  llvm::Value *bufferBytes = nullptr;

  /// For a pointer into an array of descriptors: the flattened index so far, or a null pointer
  /// constant before the first index. In code that runs, `elements` has the descriptors to select
  /// among.
  llvm::Value *descriptorIndex = nullptr;
  const std::vector<IdValue> *elements = nullptr;
  Qualifiable qualifier = {};
  /// `ir` is the image or sampler itself, not its address.
  bool holdsDescriptor = false;

  /// For a pointer to a texel, where `ir` is the image.
  llvm::Value *coordinates = nullptr;
  llvm::Value *sample = nullptr;
};

/// Wraps a value about which nothing but its type is known.
IdValue itemFor(llvm::Value *value, const DataType &type);

} // namespace lanewise::spirv
