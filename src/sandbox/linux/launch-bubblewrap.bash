# Arguments: the seccomp filter as printf escapes, then the command line that starts bubblewrap.
# A terminal passes no extra descriptors to a child, so the filter's is opened here.
exec 9< <(printf "$1")
shift
exec "$@"
