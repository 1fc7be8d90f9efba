# Cleans up after Tiro, however Tiro ends: it reads requests until its input closes, which kill -9 causes too.
# Arguments: the variable that marks Tiro's processes, then the names of the placeholder folders.
# A request is a verb and one argument, each ended by a NUL. The kill half also runs on macOS's bash 3.2.
marker=$1
shift
names=("$@")
groups=" "
held_roots=()
held_locks=()
git_locks=()
git_placeholders=()
git_placeholder_locks=()
trap '' HUP INT TERM PIPE

# Kills the processes whose environment contains $1, again and again in case they fork.
sweep() {
  for _ in {1..50}; do
    found=$(grep -lsF -e "$1" /proc/[0-9]*/environ)
    [[ $found ]] || return
    for path in $found; do kill -KILL "${path//[^0-9]/}"; done
  done
}

# Every Tiro that uses the placeholders of root $1 holds a shared lock on one of them.
hold() {
  for _ in {1..5}; do
    mkdir -m 1755 "$1/.tiro"
    [[ -d $1/.tiro || -f $1/.tiro ]] && exec {lock}<"$1/.tiro" || continue
    flock -s -w 5 "$lock"
    # The last user may have removed it between the open and the lock.
    [[ /dev/fd/$lock -ef $1/.tiro ]] || continue
    held_roots+=("$1")
    held_locks+=("$lock")
    return
  done
}

# Removing a placeholder lifts its protection in every running sandbox, so only the last user does.
# The sticky bit tells a placeholder from an empty folder of the user's.
release() {
  flock -u "$2"
  flock -xn "$2" || return
  placeholders=()
  for name in "${names[@]}"; do
    [[ $name != .tiro && -k $1/$name ]] && placeholders+=("$1/$name")
  done
  [[ -k $1/.tiro ]] && placeholders+=("$1/.tiro")
  rmdir "${placeholders[@]}"
}

# The placeholders in a git folder are shared in the same way, by a lock on the folder itself.
hold_git() {
  git_lock=
  exec {git_lock}<"$1" || return
  flock -s -w 5 "$git_lock"
  git_locks+=("$git_lock")
}

# One that git or the user has filled since is theirs now.
release_git() {
  flock -u "$1"
  flock -xn "$1" || return
  for entry in "${!git_placeholders[@]}"; do
    path=${git_placeholders[entry]}
    [[ ${git_placeholder_locks[entry]} == "$1" && -k $path && ! -L $path ]] || continue
    if [[ -d $path ]]; then
      rmdir "$path"
    elif [[ ! -s $path || $(<"$path") == ./ ]]; then
      rm -f "$path"
    fi
  done
}

while IFS= read -r -d '' verb && IFS= read -r -d '' argument; do
  case $verb in
    watch) groups+="$argument " ;;
    forget) groups=${groups/ $argument / } ;;
    sweep) sweep "$marker=$argument" ;;
    hold) hold "$argument"; echo ;;
    hold-git) hold_git "$argument"; echo ;;
    git-placeholder) git_placeholders+=("$argument"); git_placeholder_locks+=("$git_lock") ;;
  esac
done

for group in $groups; do kill -KILL -- "-$group"; done
sweep "$marker="
for index in "${!held_roots[@]}"; do release "${held_roots[index]}" "${held_locks[index]}"; done
for lock in "${git_locks[@]}"; do release_git "$lock"; done
