# Arguments: the seccomp filter as printf escapes, then the command line that starts bubblewrap.
filter=$1
shift

# The command's variables arrive under neutral names, so that none of them (LD_PRELOAD, say) acts on a program
# outside the sandbox. They go on by descriptor, since other users can read a command line.
environment_arguments() {
  for carrier in "${!TIRO_CARRIED_@}"; do
    variable=${!carrier}
    printf '%s\0' --unsetenv "$carrier" --setenv "${variable%%=*}" "${variable#*=}"
  done
}

# A terminal passes no extra descriptors to a child, so these two are opened here.
exec 8< <(environment_arguments) 9< <(printf "$filter")
exec "$@"
