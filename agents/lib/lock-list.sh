# shellcheck shell=bash
# What the actions `locks` and `break-locks` of pv and rbd share. See docs/locks.md.
#
# A lock is one line of tab-separated fields. The first five tell it from every other lock, past or future:
#   lock KIND NAME HOLDER ADDRESS RESOURCE SINCE
# `break-locks` is told which to remove by those five, a line each, and touches no other.

# identify_lock KIND NAME HOLDER ADDRESS RESOURCE: sets `identity`.
identify_lock() {
  local IFS=$'\t'
  local -a parts=("${@//[[:cntrl:]]/ }")
  identity="${parts[*]}"
}

# print_lock KIND NAME HOLDER ADDRESS RESOURCE [FILE]: the file was written when the lock was taken.
print_lock() {
  local identity since_s=''
  identify_lock "${@:1:5}"
  [[ -z ${6:-} ]] || since_s=$(stat --format=%Y -- "$6" 2>/dev/null)
  printf 'lock\t%s\t%s\n' "$identity" "$since_s"
}

# is_condemned KIND NAME HOLDER ADDRESS RESOURCE
is_condemned() {
  local identity
  identify_lock "$@"
  [[ $'\n'${OCF_RESKEY_CRM_meta_condemned:-}$'\n' == *$'\n'"$identity"$'\n'* ]]
}

require_condemned() {
  [[ -n ${OCF_RESKEY_CRM_meta_condemned:-} ]] || fail "$OCF_ERR_ARGS" 'no lock is named; use "systole volume break"'
}

# Whoever asks reads one stream, which then has the reason for a failure too.
answer_on_stdout() { exec 2>&1; }
