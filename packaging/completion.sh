# Bash completion for shardblast. It reads the program's own -help, so that the two cannot differ.
# shellcheck shell=bash

_shardblast() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$program" -help 2>/dev/null | sed -nE 's/^  ([a-z_]+)  .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" -help 2>/dev/null |
      sed -nE -e '/not supported:$/,/^$/d' -e 's/^  (-[^ ]+).*/\1/p')
  elif [[ $previous == -db ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(
      compgen -f -- "$word" | sed -nE 's/\.(index\.h5|[pn]in|[pn]al)$//p' | sort -u
      compgen -d -- "$word"
    )
    return
  elif [[ $previous =~ ^-[a-z_]+$ ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" -help 2>/dev/null |
      sed -nE "s/^  $previous ([a-z]+(\|[a-z]+)+)( .*|$)/\1/p" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _shardblast shardblast
