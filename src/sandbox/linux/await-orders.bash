# Arguments: the seccomp filter as printf escapes, then the command line that starts bubblewrap.
# A terminal passes no extra descriptors to a child, so the filter's is opened here.
exec 9< <(printf "$1")
shift
# Started ahead, it has no command line yet. Its input brings a length, and a script that sets that and the
# variables. If Tiro ends first, the script is missing or short, and nothing runs.
if (($# == 0)); then
  # The length is in bytes, and musl's default locale would count characters.
  read -r length && LC_ALL=C IFS= read -r -N "$length" orders || exit
  exec </dev/null
  eval "$orders"
fi
