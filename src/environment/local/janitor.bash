# Cleans up after Tiro, however Tiro ends: it reads requests until its input closes, which kill -9 causes too.
# Arguments: the variable that marks Tiro's processes, then the names of the placeholder folders.
# A request is a verb, its owner (a thread, say) and one argument, each ended by a NUL.
# The kill half also runs on macOS's bash 3.2.
marker=$1
shift
names=("$@")
# Indexed by a process group's id.
group_owners=()
# Indexed by a lock's descriptor. The lock on a git folder has no root.
lock_owners=()
held_roots=()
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

# Every owner, in any Tiro, that uses the placeholders of root $1 holds a shared lock on one of them.
hold() {
  for _ in {1..5}; do
    [[ -e $1/.tiro ]] || mkdir -m 1755 "$1/.tiro"
    [[ -d $1/.tiro || -f $1/.tiro ]] && exec {lock}<"$1/.tiro" || continue
    flock -s -w 5 "$lock"
    # The last user may have removed it between the open and the lock.
    if [[ /dev/fd/$lock -ef $1/.tiro ]]; then
      held_roots[lock]=$1
      lock_owners[lock]=$owner
      return
    fi
    exec {lock}<&-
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
  lock_owners[git_lock]=$owner
}

# One that git or the user has filled since is theirs now.
release_git() {
  flock -u "$1"
  is_last=
  flock -xn "$1" && is_last=yes
  for entry in "${!git_placeholders[@]}"; do
    [[ ${git_placeholder_locks[entry]} == "$1" ]] || continue
    path=${git_placeholders[entry]}
    unset "git_placeholders[$entry]" "git_placeholder_locks[$entry]"
    [[ $is_last && -k $path && ! -L $path ]] || continue
    if [[ -d $path ]]; then
      rmdir "$path"
    elif [[ ! -s $path || $(<"$path") == ./ ]]; then
      rm -f "$path"
    fi
  done
}

# Ends the processes of owner $1, and only then lets go of its placeholders. An empty $1 stands for every owner.
leave() {
  for group in "${!group_owners[@]}"; do
    [[ ${group_owners[group]} == "$1"* ]] || continue
    kill -KILL -- "-$group"
    unset "group_owners[$group]"
  done
  sweep "$marker=$1"
  for lock in "${!lock_owners[@]}"; do
    [[ ${lock_owners[lock]} == "$1"* ]] || continue
    if [[ ${held_roots[lock]} ]]; then release "${held_roots[lock]}" "$lock"; else release_git "$lock"; fi
    unset "lock_owners[$lock]" "held_roots[$lock]"
    exec {lock}<&-
  done
}

while IFS= read -r -d '' verb && IFS= read -r -d '' owner && IFS= read -r -d '' argument; do
  case $verb in
    watch) group_owners[argument]=$owner ;;
    forget) [[ ${group_owners[argument]} == "$owner" ]] && unset "group_owners[$argument]" ;;
    sweep) sweep "$marker=$owner-$argument" ;;
    hold) hold "$argument"; echo ;;
    hold-git) hold_git "$argument"; echo ;;
    git-placeholder) git_placeholders+=("$argument"); git_placeholder_locks+=("$git_lock") ;;
    leave) leave "$owner"; echo ;;
  esac
done

leave ""
