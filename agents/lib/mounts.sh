# shellcheck shell=bash
# Questions to the mount table, and the one way in which agents remove a directory with its contents.
# It builds on volume.sh.

# find_mount_within DIRECTORY: sets `inner_mount` to a mount point at or below it. The path must have no links.
find_mount_within() {
  local _ target
  [[ -r /proc/self/mountinfo ]] || fail "$OCF_ERR_GENERIC" "cannot read the mount table"
  while read -r _ _ _ _ target _; do
    printf -v inner_mount %b "${target//\\/\\0}"
    [[ $inner_mount/ != "$1"/* ]] || return 0
  done </proc/self/mountinfo
  inner_mount=''
  return 1
}

# rm's own check misses a bind mount from the same filesystem.
remove_tree() { ! find_mount_within "$(realpath -m -- "$1")" && rm -rf --one-file-system -- "$1"; }
