# shellcheck shell=bash
# Who owns an RBD image, and how its users are shut out. These functions end the agent when Ceph fails them.

# shellcheck source-path=SCRIPTDIR source=ceph.sh
source "${BASH_SOURCE[0]%/*}/ceph.sh" || exit 5

readonly cookie=$cluster/$node/$generation

# --- The claim

fetch_claim() { read_claim || fail_after_call "read the claim on ${image[spec]}"; }

is_claimed() { ((${#claim_cookies[@]} > 0)); }

# All entries of a claim are one node's. There are two only while that node renews it.
claim_is_ours() {
  is_claimed && [[ ${claim_cookies[0]} == "$cluster/$node/"* && ${claim_resources[0]:-$resource} == "$resource" ]]
}

describe_claim() { if is_claimed; then echo "claimed by ${claim_cookies[0]}"; else echo "not claimed"; fi; }

require_right_to_claim() {
  local index owner_cluster owner_node owner_generation
  for index in "${!claim_cookies[@]}"; do
    IFS=/ read -r owner_cluster owner_node owner_generation <<<"${claim_cookies[index]}"
    [[ $owner_generation =~ $GENERATION_PATTERN ]] ||
      fail $OCF_ERR_GENERIC "${image[spec]} is held by a claim that is not this cluster's: \"${claim_cookies[index]}\""
    require_right_to "${image[spec]}" "$owner_cluster" "$owner_node" "${claim_resources[index]:-$resource}" \
      "$owner_generation"
  done
}

# break_claim [COOKIE_TO_KEEP]: removes exactly the entries last read, and so never a successor's.
break_claim() {
  local index
  for index in "${!claim_cookies[@]}"; do
    [[ ${claim_cookies[index]} == "${1:-}" ]] || remove_claim "${claim_lockers[index]}" "${claim_cookies[index]}" ||
      fail_after_call "release the claim on ${image[spec]}"
  done
}

# Whoever loses a race for the claim finds that out by reading it back.
request_claim() {
  add_claim "$cluster/$node/$resource" "$cookie" "$resource" || [[ $trouble == busy ]] ||
    fail_after_call "claim ${image[spec]}"
  fetch_claim
}

fail_overtaken() { fail $OCF_ERR_GENERIC "${image[spec]} changed hands during this start, and is $(describe_claim)"; }

# The new entry is added before the old one goes, so the image is never unclaimed. Left at its old
# generation, the claim would yield to a stale start from between the two.
renew_claim() {
  local entry
  for entry in "${claim_cookies[@]}"; do
    is_older "${entry##*/}" "$generation" || return 0
  done
  request_claim
  claim_is_ours || fail_overtaken
  [[ " ${claim_cookies[*]} " != *" $cookie "* ]] || break_claim "$cookie"
  fetch_claim
  claim_is_ours || fail_overtaken
}

# --- The users

fetch_users() {
  read_locks || fail_after_call "list the locks of ${image[spec]}"
  read_watchers || fail_after_call "list the watchers of ${image[spec]}"
}

# librbd and the kernel call their lock "auto N". Any other was added by hand, or by a program such as the kubelet.
is_managed() { [[ $1 =~ ^auto\ [0-9]+$ ]]; }

fail_naming_lock() {
  fail $OCF_ERR_GENERIC "${image[spec]} is held by ${lock_lockers[$1]} at ${lock_addresses[$1]}" \
    "with the lock \"${lock_ids[$1]}\", which is not this cluster's"
}

refuse_advisory_locks() {
  local index
  for index in "${!lock_ids[@]}"; do
    is_managed "${lock_ids[index]}" || fail_naming_lock "$index"
  done
}

# The users of an unclaimed image are strangers, unless a rival start has claimed it since we looked.
refuse_strangers() {
  ((${#lock_ids[@]} + ${#watcher_addresses[@]} > 0)) || return 0
  fetch_claim
  if is_claimed; then fail_overtaken; fi
  ((${#lock_ids[@]} == 0)) || fail_naming_lock 0
  fail $OCF_ERR_GENERIC "${image[spec]} is held open by ${watcher_addresses[*]}, which is not this cluster's"
}

# Shuts out every user under the claim last read, starting from the users last read. False if the claim changes.
sweep() {
  local swept_claim=${claim_cookies[*]} index address
  local -a addresses
  local -A blocked=()
  while :; do
    addresses=("${watcher_addresses[@]}")
    for index in "${!lock_ids[@]}"; do
      if is_managed "${lock_ids[index]}"; then addresses+=("${lock_addresses[index]}"); fi
    done
    ((${#addresses[@]} > 0)) || return 0

    # Read after the users: if the claim is unchanged now, none of them is a successor's.
    fetch_claim
    [[ ${claim_cookies[*]} == "$swept_claim" ]] || return 1

    # The blocklist comes first. Removing the lock adds an entry of one hour, which nothing can extend.
    for address in "${addresses[@]}"; do
      [[ -n ${blocked[$address]:-} ]] || blocklist "$address" || fail_after_call "blocklist $address"
      blocked[$address]=yes
    done
    for index in "${!lock_ids[@]}"; do
      ! is_managed "${lock_ids[index]}" || remove_lock "${lock_ids[index]}" "${lock_lockers[index]}" ||
        fail_after_call "remove the lock of ${lock_addresses[index]} from ${image[spec]}"
    done
    fetch_users
  done
}
