# shellcheck shell=bash disable=SC2154 # The variables are the agent's.
# The rbd agent's actions `locks` and `break-locks`.

# shellcheck source-path=SCRIPTDIR source=lock-list.sh
source "${BASH_SOURCE[0]%/*}/lock-list.sh" || exit 5

# Unlike a start, this takes an image without the exclusive-lock feature, as the kubelet's often are.
open_image() {
  answer_on_stdout
  validate_parameters
  image[map]=none
  validate_machine
  read_image && return 0
  [[ $trouble != absent ]] || fail "$OCF_ERR_CONFIGURED" "Ceph has no image ${image[spec]}"
  fail_after_call "open ${image[spec]}"
}

# The claim is read last, so the users are never those of a later owner than it names.
fetch_holders() {
  fetch_users
  fetch_claim
}

# visit_holders FUNCTION: calls it with the five fields of each entry last read.
visit_holders() {
  local index kind
  for index in "${!claim_cookies[@]}"; do
    "$1" claim "${claim_cookies[index]}" "${claim_lockers[index]}" "" "${claim_resources[index]:-}"
  done
  for index in "${!lock_ids[@]}"; do
    if is_managed "${lock_ids[index]}"; then kind=writer; else kind=advisory; fi
    "$1" $kind "${lock_ids[index]}" "${lock_lockers[index]}" "${lock_addresses[index]}" ""
  done
  for index in "${!watcher_addresses[@]}"; do
    "$1" watcher "" "" "${watcher_addresses[index]}" ""
  done
}

# Ceph keeps no time with a lock. The owner of a claim has its marker.
print_holder() {
  if [[ $1 == claim ]] && claim_is_ours; then print_lock "$@" "$marker_file"; else print_lock "$@"; fi
}

list_locks() {
  open_image
  fetch_holders
  visit_holders print_holder
}

# Ceph's strings are read with JSON's escapes.
unescape() { printf -v "$1" %b "${2//\\\"/\"}"; }

# A claim that is not named is a new owner's, whose clients must not be touched. A name alone may go from under it.
refuse_new_owner() {
  [[ $1 != claim ]] || is_condemned "$@" || ! grep -qv $'^advisory\t' <<<"$OCF_RESKEY_CRM_meta_condemned" ||
    fail "$OCF_ERR_GENERIC" "${image[spec]} has changed hands, and is $(describe_claim)"
}

shut_out() {
  [[ -n $4 && -z ${blocked[$4]:-} ]] && is_condemned "$@" || return 0
  [[ $4 != */0 ]] || fail "$OCF_ERR_GENERIC" "blocklisting $4 would cut off every Ceph client of that machine"
  blocklist "$4" || fail_after_call "blocklist $4"
  blocked[$4]=yes
}

remove_image_lock() {
  local id
  [[ $1 == writer || $1 == advisory ]] && is_condemned "$@" || return 0
  unescape id "$2"
  call_rbd lock rm -- "${image[spec]}" "$id" "$3" || [[ $trouble == absent ]] ||
    fail_after_call "remove the lock \"$2\" from ${image[spec]}"
}

count_condemned_user() { if [[ $1 != claim ]] && is_condemned "$@"; then ((++remaining)); fi; }

# The claim keeps other nodes off for as long as anybody may write under it.
remove_claim_entry() {
  local entry
  [[ $1 == claim ]] && is_condemned "$@" || return 0
  ((${#lock_ids[@]} + ${#watcher_addresses[@]} == 0)) ||
    fail "$OCF_ERR_GENERIC" "another client has ${image[spec]} open or locked, so its claim stays"
  unescape entry "$2"
  remove_claim "$3" "$entry" || fail_after_call "remove the claim from ${image[spec]}"
}

# The blocklist comes first. Removing a lock adds an entry of one hour, which nothing can extend.
break_locks() {
  local -A blocked=()
  local remaining=1
  open_image
  require_condemned
  fetch_holders
  visit_holders refuse_new_owner
  # A watch ends only when its OSD has heard of the blocklist. The action's deadline bounds the wait.
  while ((remaining > 0)); do
    visit_holders shut_out
    visit_holders remove_image_lock
    fetch_holders
    remaining=0
    visit_holders count_condemned_user
  done
  visit_holders remove_claim_entry
}
