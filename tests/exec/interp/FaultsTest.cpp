// What the interpreter reports, and the neighbouring cases that it lets run.
#include "exec/interp/TestKernel.h"

#include <gmock/gmock.h>

using namespace lanewise::test;
using namespace std::string_literals;
using testing::HasSubstr;

namespace {

std::string failureOf(const std::string &body, const std::string &rest = "") {
  return TestKernel(body + "\n ret void", rest).failure();
}

TEST(Faults, AnAccessOutOfBoundsNamesTheLineTheWorkItemAndTheBuffer) {
  EXPECT_EQ(failureOf("%v = load i64, ptr addrspace(1) %slot, !dbg !3", R"(
      !llvm.module.flags = !{!0}
      !llvm.dbg.cu = !{!4}
      !0 = !{i32 2, !"Debug Info Version", i32 3}
      !1 = !DIFile(filename: "a.cl", directory: "")
      !2 = distinct !DISubprogram(name: "k", file: !1, unit: !4, spFlags: DISPFlagDefinition)
      !3 = !DILocation(line: 7, column: 9, scope: !2)
      !4 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1))"),
            "a.cl:7:9: error: work-item 3 reads out of bounds: 8 bytes at offset 12 of 'out', "
            "whose size is 16");
}

TEST(Faults, EveryKindOfMemoryHasBounds) {
  EXPECT_THAT(failureOf("%a = alloca [2 x i8]\n %p = getelementptr i8, ptr %a, i32 %id\n"
                        "store i8 0, ptr %p"),
              HasSubstr("work-item 2 writes out of bounds: 1 byte at offset 2 of 'a'"));
  EXPECT_THAT(failureOf("store i8 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @k.tile, "
                        "i32 -1)",
                        "@k.tile = addrspace(3) global i32 undef"),
              HasSubstr("at offset -1 of 'tile'"));
  EXPECT_THAT(failureOf("call void @llvm.memset(ptr addrspace(1) %out, i8 0, i64 17, i1 false)"),
              HasSubstr("17 bytes at offset 0 of 'out'"));
  EXPECT_THAT(failureOf("store i8 0, ptr addrspace(1) null"), HasSubstr("through a null pointer"));
  EXPECT_THAT(failureOf("store i8 0, ptr poison"), HasSubstr("address that is poison"));
}

TEST(Faults, ConstantMemoryCannotBeWritten) {
  EXPECT_THAT(failureOf("store i32 0, ptr addrspace(2) @c", "@c = addrspace(2) constant i32 1"),
              HasSubstr("writes to 'c', which is constant memory"));
}

std::string branchOn(const std::string &definition) {
  return failureOf(definition + "\n switch i32 %v, label %on [ i32 1, label %on ]\n on:");
}

TEST(Faults, ABranchNeedsADefinedCondition) {
  for (const char *poison :
       {"%v = add nsw i32 %id, 2147483647", "%v = sub nuw i32 0, %id", "%v = shl i32 1, 32",
        "%v = lshr exact i32 %id, 1", "%v = or disjoint i32 %id, 1",
        "%v = fptosi float 3.0e9 to i32", "%v = zext nneg i8 -1 to i32",
        "%v = trunc nuw i64 -1 to i32", "%v = and i32 poison, 0",
        "%v = extractelement <2 x i32> zeroinitializer, i32 %id",
        "%a = alloca i32\n store i8 0, ptr %a\n %v = load i32, ptr %a"})
    EXPECT_THAT(branchOn(poison), HasSubstr("branches on a value that is poison")) << poison;
  for (const char *defined :
       {"%v = add i32 %id, 2147483647", "%v = freeze i32 poison", "%v = sdiv i32 %id, 0",
        "%v = sdiv i32 -2147483648, -1", "%v = select i1 true, i32 1, i32 poison",
        "%a = alloca i32\n store i8 0, ptr %a\n %w = load i32, ptr %a\n %v = and i32 %w, 255"})
    EXPECT_EQ(branchOn(defined), "") << defined;
}

TEST(Faults, UnreachableCodeAndEndlessLoopsAreReported) {
  EXPECT_THAT(TestKernel("unreachable").failure(), HasSubstr("marked unreachable"));
  TestKernel endless("br label %loop\n loop: br label %loop");
  endless.options.blockLimit = 100;
  EXPECT_THAT(endless.failure(), HasSubstr("still running after 100 blocks"));
}

TEST(Faults, WhatCannotRunIsRefused) {
  EXPECT_THAT(failureOf("call void @f()", "declare void @f()"), HasSubstr("'f' is not defined"));
  EXPECT_THAT(failureOf("call void @f()", "define void @f() { call void @f()\n ret void }"),
              HasSubstr("'f' is recursive"));
  EXPECT_THAT(failureOf("%x = sitofp i32 %id to fp128"), HasSubstr("the type fp128"));
  EXPECT_THAT(failureOf("%a = alloca [20000000 x i8]"), HasSubstr("more private memory"));
  EXPECT_THAT(failureOf("%a = alloca i8, i32 %id"), HasSubstr("known before the launch"));
  EXPECT_THAT(failureOf("%t = call i64 @llvm.readcyclecounter()"), HasSubstr("does not support"));
}

TEST(Faults, APromiseOfUniformityMustHold) {
  const std::string functions = R"(
    define i32 @same(i32 %x) "alwaysuniform" { ret i32 %x }
    define i32 @plain(i32 %x) { ret i32 %x }
    define i64 @lane() nodivergencesource {
      %id = call i64 @lw.global_id(i32 0)
      ret i64 %id
    })";
  EXPECT_EQ(failureOf("call i32 @same(i32 %group)", functions), "");
  EXPECT_THAT(failureOf("call i32 @same(i32 %id)", functions),
              HasSubstr("'same' is alwaysuniform, but work-item 0 gets 0 and work-item 1 gets 1"));
  EXPECT_THAT(failureOf("call i32 @plain(i32 %id) \"alwaysuniform\"", functions),
              HasSubstr("broken promise"));
  EXPECT_EQ(failureOf("call i32 @plain(i32 %id) nodivergencesource", functions), "");
  EXPECT_THAT(failureOf("call i64 @lane()", functions), HasSubstr("'lane' is nodivergencesource"));
}

} // namespace
