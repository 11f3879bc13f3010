# Static and hidden: another OpenCL driver in the process may bring a clang of its own.
set(clang Tooling CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
  AnalysisLifetimeSafety ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
list(JOIN clang "," clang)

lanewise_layer(frontend_clang lanewise_abi "$<LINK_GROUP:RESCAN,${clang}>" LLVM)
target_link_options(lanewise_frontend_clang INTERFACE LINKER:--exclude-libs,ALL)
