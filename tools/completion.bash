# Completion for lanewise and lanewise-nvcc in bash, and in zsh after bashcompinit. It reads the
# commands' own help. Where it offers nothing, the shell offers file names.
_lanewise() {
  local program=$1 word=$2 before=$3 help words=
  # The shell makes three words of --format=json.
  if [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if ((COMP_CWORD == 1)); then
    words="$("$program" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p') -h --help --version"
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]]; then
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ $word == -* ]]; then
      words=$(sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help" | tr , ' ')
    elif [[ $before == -* ]]; then
      words=$(grep -F -e " $before TEXT:{" <<<"$help" | sed 's/[^{]*{\([^}]*\)}.*/\1/' | tr , ' ')
    fi
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lanewise lanewise

_lanewise_nvcc() {
  local program=$1 word=$2 words=
  if [[ $word == -* ]]; then
    words=$("$program" --help | grep '^  -' | grep -oE ' -[A-Za-z][A-Za-z_-]*' | sort -u)
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lanewise_nvcc lanewise-nvcc
