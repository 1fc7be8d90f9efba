# The master side of every open terminal leaks into each later child. Left open, it would let a sandboxed
# command type into a terminal that runs outside the sandbox.
for path in /dev/fd/*; do
  descriptor=${path##*/}
  ((descriptor > 2)) && eval "exec $descriptor>&-"
done
