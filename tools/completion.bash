# Completion for lanewise in bash, and in zsh after bashcompinit. It reads the command's own help.
_lanewise() {
  local program=$1 word=$2 before=$3 help words=
  if ((COMP_CWORD == 1)); then
    words="$("$program" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p') --help --version"
  else
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ $word == -* ]]; then
      words=$(sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help" | tr , ' ')
    elif [[ $before == -* ]]; then
      words=$(grep -F -e " $before TEXT:{" <<<"$help" | sed 's/.*{\(.*\)}.*/\1/' | tr , ' ')
    fi
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lanewise lanewise
