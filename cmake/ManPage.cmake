# cmake -DLANEWISE=PATH -DNVCC=PATH -P ManPage.cmake: makes both man pages from the programs' help.

# Gives the help of a command line as lines that roff prints as they are.
function(help_of result)
  execute_process(COMMAND ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(STRIP "${text}" text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "\n" "\n\\&" text "${text}")
  set(${result} ".nf\n${text}\n.fi\n" PARENT_SCOPE)
endfunction()

set(manual "and the manual and the examples in share/doc/lanewise.\n")

help_of(overview ${LANEWISE})
set(page ".TH LANEWISE 1\n.SH NAME\nlanewise \\- explain, check, compile and run GPU kernels\n")
string(APPEND page ".SH SYNOPSIS\n${overview}")
string(REGEX MATCHALL "&  [a-z]+  " commands "${overview}")
foreach(command IN LISTS commands)
  string(REGEX MATCH "[a-z]+" command "${command}")
  help_of(text ${LANEWISE} ${command})
  string(TOUPPER ${command} title)
  string(APPEND page ".SH ${title}\n${text}")
endforeach()
file(WRITE lanewise.1 "${page}.SH EXIT STATUS\n"
  "0 if all is fine, 1 for findings or differing results, 2 for bad input or usage.\n"
  "Without a finding, sanitize and profile pass on the status of the program that they ran.\n"
  ".SH SEE ALSO\nlanewise\\-nvcc(1), ${manual}")

help_of(text ${NVCC})
file(WRITE lanewise-nvcc.1
  ".TH LANEWISE\\-NVCC 1\n.SH NAME\nlanewise\\-nvcc \\- build a CUDA program for the CPU\n"
  ".SH SYNOPSIS\n${text}.SH EXIT STATUS\n0 if all is fine, 2 for any failure.\n"
  ".SH SEE ALSO\nlanewise(1), ${manual}")
