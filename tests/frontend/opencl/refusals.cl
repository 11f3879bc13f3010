// Bad input gets one message with its place, exit status 2, and leaves the output alone.
// RUN: echo kept > %t
// DEFINE: %{compile} = %{refused} lanewise compile --target cpu -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error --check-prefix
// RUN: %{compile} %s -DSYNTAX | %{check}=SYNTAX
// RUN: %{compile} %s -DRECURSION | %{check}=RECURSION
// RUN: %{compile} %s -DUNDEFINED | %{check}=UNDEFINED
// RUN: %{compile} %s -DVARIABLE | %{check}=VARIABLE
// RUN: %{compile} %s -DASSEMBLY | %{check}=ASSEMBLY
// RUN: %{compile} %s -DHEADER | %{check}=HEADER
// RUN: %{compile} %t.absent.cl | %{check}=FILE
// RUN: %{compile} %s -cl-std=CL9 | %{check}=VERSION
// RUN: %{compile} %s -cl-nonsense | %{check}=OPTION
// RUN: grep kept %t
// FILE: absent.cl: error: {{.*}}No such file
// VERSION: error: unknown version in '-cl-std=CL9'
// OPTION: error: unknown argument: '-cl-nonsense'

int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
// RECURSION: refusals.cl:[[#@LINE+1]]:35: error: recursion is not supported: 'even' calls itself through 'odd'
int odd(int n) { return n != 0 && even(n - 1); }
int elsewhere(int);
extern constant int table[];

kernel void k(global int *out) {
#if SYNTAX
  // SYNTAX: refusals.cl:[[#@LINE+1]]:11: error: expected ';' after expression
  *out = 1
#elif RECURSION
  *out = even(*out);
#elif UNDEFINED
  // UNDEFINED: refusals.cl:[[#@LINE+1]]:10: error: function 'elsewhere' is called but not defined
  *out = elsewhere(1);
#elif VARIABLE
  // VARIABLE: refusals.cl:[[#@LINE+1]]:10: error: variable 'table' is used but not defined
  *out = table[1];
#elif ASSEMBLY
  // ASSEMBLY: refusals.cl:[[#@LINE+1]]:3: error: inline assembly is not supported
  __asm__ volatile("nop");
#elif HEADER
// HEADER: refusals.cl:[[#@LINE+1]]:10: error: 'absent.h' file not found
#include "absent.h"
#endif
}
