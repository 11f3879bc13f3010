#include "ir/GroupOperations.h"

using namespace llvm;

namespace lanewise {

Constant *identityOf(GroupOperation operation, Type *type) {
  const unsigned bits = type->getScalarSizeInBits();
  const bool real = type->isFPOrFPVectorTy();
  switch (operation) {
  case GroupOperation::Mul:
    return real ? ConstantFP::get(type, 1.0) : ConstantInt::get(type, 1);
  case GroupOperation::SMin:
    return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  case GroupOperation::SMax:
    return ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case GroupOperation::FMin:
  case GroupOperation::FMax:
    return ConstantFP::getInfinity(type, operation == GroupOperation::FMax);
  case GroupOperation::UMin:
  case GroupOperation::And:
    return Constant::getAllOnesValue(type);
  default:
    return Constant::getNullValue(type);
  }
}

Value *combine(IRBuilderBase &builder, GroupOperation operation, Value *left, Value *right) {
  const bool real = left->getType()->isFPOrFPVectorTy();
  switch (operation) {
  case GroupOperation::Add:
    return real ? builder.CreateFAdd(left, right) : builder.CreateAdd(left, right);
  case GroupOperation::Mul:
    return real ? builder.CreateFMul(left, right) : builder.CreateMul(left, right);
  case GroupOperation::SMin:
    return builder.CreateBinaryIntrinsic(Intrinsic::smin, left, right);
  case GroupOperation::UMin:
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, left, right);
  case GroupOperation::FMin:
    return builder.CreateMinNum(left, right);
  case GroupOperation::SMax:
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, left, right);
  case GroupOperation::UMax:
    return builder.CreateBinaryIntrinsic(Intrinsic::umax, left, right);
  case GroupOperation::FMax:
    return builder.CreateMaxNum(left, right);
  case GroupOperation::And:
    return builder.CreateAnd(left, right);
  case GroupOperation::Or:
    return builder.CreateOr(left, right);
  case GroupOperation::Xor:
    return builder.CreateXor(left, right);
  }
  llvm_unreachable("the verifier checks the operation");
}

} // namespace lanewise
