# cmake -DPROGRAM=PATH -DOUTPUT=FILE -P ManPage.cmake: makes the man page from the program's help.

# Gives the help as lines that roff prints as they are.
function(help_of result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(STRIP "${text}" text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "\n" "\n\\&" text "${text}")
  set(${result} ".nf\n${text}\n.fi\n" PARENT_SCOPE)
endfunction()

help_of(overview)
set(page ".TH LANEWISE 1\n.SH NAME\nlanewise \\- explain, check, compile and run GPU kernels\n")
string(APPEND page ".SH SYNOPSIS\n${overview}")
string(REGEX MATCHALL "&  [a-z]+  " commands "${overview}")
foreach(command IN LISTS commands)
  string(REGEX MATCH "[a-z]+" command "${command}")
  help_of(text ${command})
  string(TOUPPER ${command} title)
  string(APPEND page ".SH ${title}\n${text}")
endforeach()
string(APPEND page ".SH EXIT STATUS\n"
  "0 if all is fine, 1 for findings or differing results, 2 for bad input or usage.\n"
  ".SH SEE ALSO\nThe manual and the examples in share/doc/lanewise.\n")
file(WRITE ${OUTPUT} "${page}")
