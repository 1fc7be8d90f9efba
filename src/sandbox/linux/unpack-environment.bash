# Has bubblewrap give the carried variables their real names. They go by descriptor, since other users can
# read a command line.
environment_arguments() {
  for carrier in "${!TIRO_CARRIED_@}"; do
    variable=${!carrier}
    printf '%s\0' --unsetenv "$carrier" --setenv "${variable%%=*}" "${variable#*=}"
  done
}
exec 8< <(environment_arguments)
