# shellcheck shell=bash disable=SC2154 # The variables are the agent's.
# The pv agent's actions `locks` and `break-locks`.

# shellcheck source-path=SCRIPTDIR source=lock-list.sh
source "${BASH_SOURCE[0]%/*}/lock-list.sh" || exit 5

# Long enough to outwait other nodes that test the lock at the same moment, and well short of a start's patience.
readonly LOCK_TEST_S=0.2

# Fills `entry` with the five fields of the record. False if there is none.
read_record_entry() {
  read_fields "$record_file" record || return 1
  entry=(record "${record[cluster]:-}/${record[node]:-}/${record[generation]:-}" "" "$record_file" "${record[resource]:-}")
}

# The subshell lets go of the lock at once.
is_flocked() {
  is_lockable || return 1
  (
    open_path || exit 2
    flock --exclusive --wait $LOCK_TEST_S "$LOCK_FD"
  )
  case $? in
    0) return 1 ;;
    1) return 0 ;;
    *) fail "$OCF_ERR_GENERIC" "cannot test the lock on $path" ;;
  esac
}

name_flock_holder() {
  local descriptor process
  for descriptor in /proc/[0-9]*/fd/*; do
    if [[ $descriptor -ef $path ]] && grep -qs '^lock:.*FLOCK' "${descriptor/fd/fdinfo}"; then
      process=${descriptor%/fd/*}
      echo "process ${process#/proc/} ($(<"$process/comm"))"
      return
    fi
  done 2>/dev/null
  echo "a process of another user or machine"
}

# A start takes the lock before it writes the record, so they are read in that order.
list_locks() {
  local -a entry
  local flocked=false
  answer_on_stdout
  validate_parameters
  require_commands util-linux flock
  locate_record
  if is_flocked; then flocked=true; fi
  if read_record_entry; then
    print_lock "${entry[@]}" "$record_file"
    if $flocked; then print_lock flock "${entry[1]}" "" "$path" "${entry[4]}" "$record_file"; fi
  elif $flocked; then
    print_lock flock "" "$(name_flock_holder)" "$path" ""
  fi
}

# Only a record can be broken, and only under the lock: whoever has that is alive, and nothing shuts it out.
break_locks() {
  local -a entry
  answer_on_stdout
  validate_parameters
  require_condemned
  locate_record
  if is_lockable; then take_lock; fi
  read_record_entry || return 0
  is_condemned "${entry[@]}" || fail "$OCF_ERR_GENERIC" "$path has changed hands, and is node ${record[node]:-unknown}'s"
  rm -f -- "$record_file" || fail "$OCF_ERR_PERM" "cannot remove the owner record $record_file"
}
