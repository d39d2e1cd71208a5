# shellcheck shell=bash
# The rbd agent's calls to Ceph. Each is bounded in time, and none decides anything.
#
# They act on the image that the associative array `image` describes: spec, pool, namespace, name, id and map.
# A call that fails returns false, and leaves the kind of failure in `trouble` and the tool's words in `complaint`.

# shellcheck source-path=SCRIPTDIR source=volume.sh
source "${BASH_SOURCE[0]%/*}/volume.sh" || exit 5

readonly CLAIM_LOCK=systole
# Ten years. When an entry expires, a frozen writer that thaws writes on.
readonly BLOCKLIST_S=315360000
readonly DEFAULT_CEPH_TIMEOUT_S=5

readonly ceph_timeout_s=${OCF_RESKEY_ceph_timeout:-$DEFAULT_CEPH_TIMEOUT_S}
ceph_user=${OCF_RESKEY_user:-}
readonly ceph_user=${ceph_user#client.}

readonly -a CONNECTION=(
  ${OCF_RESKEY_cephconf:+"--conf=$OCF_RESKEY_cephconf"}
  ${OCF_RESKEY_mon:+"--mon_host=$OCF_RESKEY_mon"}
  ${ceph_user:+"--id=$ceph_user"}
  ${OCF_RESKEY_keyring:+"--keyring=$OCF_RESKEY_keyring"}
  ${OCF_RESKEY_secret:+"--keyfile=$OCF_RESKEY_secret"}
)
# Each covers a different silence; without them a call waits five minutes, or for ever.
readonly -a PATIENCE=(
  "--client_mount_timeout=$ceph_timeout_s"
  "--rados_mon_op_timeout=$ceph_timeout_s"
  "--rados_osd_op_timeout=$ceph_timeout_s"
)

declare -A image=()
# shellcheck disable=SC2034 # What the read_ functions found, for their callers.
declare -a claim_lockers claim_cookies claim_resources lock_ids lock_lockers lock_addresses watcher_addresses devices
output='' complaint='' trouble=''

describe_connection_parameters() {
  parameter user 'type="string"' "Ceph user" "A Ceph user with the rbd profile. Ceph's default is admin."
  parameter mon 'type="string"' "Monitors" "Monitor addresses, separated by commas, in place of those in cephconf."
  parameter cephconf 'type="string"' "Configuration file" "Ceph's configuration file, if not in its usual place."
  parameter keyring 'type="string"' "Keyring file" "The path of a keyring that holds the user's key."
  parameter secret 'type="string"' "Key file" "The path of a file that holds only the user's key."
  parameter ceph_timeout "type=\"integer\" default=\"$DEFAULT_CEPH_TIMEOUT_S\"" "Seconds to wait for Ceph" \
    "How many seconds to wait for one answer from a monitor or an OSD."
}

configured_spec() { spec=${OCF_RESKEY_pool:-rbd}/${OCF_RESKEY_namespace:+$OCF_RESKEY_namespace/}${OCF_RESKEY_name:-}; }

use_configured_image() {
  configured_spec
  image=([spec]=$spec [pool]=${OCF_RESKEY_pool:-rbd} [namespace]=${OCF_RESKEY_namespace:-}
    [name]=${OCF_RESKEY_name:-} [map]=${OCF_RESKEY_map:-krbd})
}

validate_image_parameters() {
  local key
  use_configured_image
  [[ -n ${image[name]} ]] || fail $OCF_ERR_CONFIGURED "the name parameter is required"
  for key in pool namespace name; do
    [[ ${image[$key]} != -* && ${image[$key]} != *[/@\"\\[:cntrl:]]* ]] ||
      fail $OCF_ERR_CONFIGURED "$key \"${image[$key]}\" must have no slash, @, double quote or leading dash"
  done
  [[ $ceph_timeout_s =~ ^[1-9][0-9]{0,3}$ ]] ||
    fail $OCF_ERR_CONFIGURED "ceph_timeout must be 1 to 9999 seconds, not \"$ceph_timeout_s\""
  [[ ${OCF_RESKEY_secret:-/} == /* ]] || fail $OCF_ERR_CONFIGURED "secret must be a file's absolute path, not the key"
}

# classify EXIT_CODE. rbd exits with the errno; rados and ceph exit 1 and print it.
classify() {
  local errno=$1 last=${complaint##*$'\n'}
  if [[ $errno == 1 && $last =~ (\(|errno\ )([0-9]+)[]\)] ]]; then errno=${BASH_REMATCH[2]}; fi
  [[ $last != *"connect"*" to "*"cluster"* ]] || errno=connect-$errno
  case $errno in
    connect-110) trouble=monitor-silent ;;
    connect-1 | connect-13) trouble=key ;;
    connect-*) trouble=unconnected ;;
    110 | 124 | 137) trouble=silent ;;
    2) trouble=absent ;;
    16) trouble=busy ;;
    108) trouble=blocklisted ;;
    *) trouble=other ;;
  esac
  [[ $trouble != other || ! $last =~ not\ permitted|Permission\ denied|EACCES ]] || trouble=denied
}

# call COMMAND...: leaves its standard output in `output`.
call() {
  local both code limit separator=$'\x1f'
  output='' complaint='' trouble=''
  has_time_left || {
    trouble=silent
    return 1
  }
  printf -v limit '%d.%03d' $((left_ms / 1000)) $((left_ms % 1000))
  # --foreground keeps the tool in the agent's process group, where the manager's kill finds it.
  both=$(
    exec 2>&1
    printed=$(timeout --foreground --signal=KILL "$limit" "$@" </dev/null)
    code=$?
    printf %s "$separator$printed"
    exit $code
  )
  code=$?
  output=${both#*"$separator"} complaint=${both%%"$separator"*}
  complaint=${complaint%"${complaint##*[![:space:]]}"}
  ((code == 0)) && return 0
  classify $code
  return 1
}

call_rbd() { call rbd "${CONNECTION[@]}" "${PATIENCE[@]}" "$@"; }

# No timeouts here: rbd-nbd would apply them to the service's own reads and writes.
call_device() { call rbd "${CONNECTION[@]}" device "$1" --device-type "${image[map]}" "${@:2}"; }

# With --no-mon-config rados connects once, and says why it could not.
call_claim() {
  call rados "${CONNECTION[@]}" "${PATIENCE[@]}" --no-mon-config --pool "${image[pool]}" \
    ${image[namespace]:+--namespace "${image[namespace]}"} lock "$1" "rbd_header.${image[id]}" $CLAIM_LOCK "${@:2}"
}

ceph_is_silent() { [[ $trouble == *silent ]]; }

# fail_after_call WHAT: fails with the cause of the last call's failure.
fail_after_call() {
  local user="Ceph user ${ceph_user:-admin}" words=${complaint##*$'\n'}
  # Ceph quotes a key that it cannot parse.
  [[ $words != *AQ* ]] || words="${words%%AQ*}..."
  case $trouble in
    key) fail $OCF_ERR_PERM "cannot $1: the key of $user is wrong or missing" ;;
    denied) fail $OCF_ERR_PERM "cannot $1: $user lacks the permission; it needs \"profile rbd\" for mon and osd" ;;
    monitor-silent) fail $OCF_ERR_GENERIC "cannot $1: no Ceph monitor is reachable" ;;
    silent) fail $OCF_ERR_GENERIC "cannot $1: Ceph does not answer in time; its OSDs may be down" ;;
    unconnected) fail $OCF_ERR_GENERIC "cannot $1: Ceph's client cannot use its configuration or keyring ($words)" ;;
    *) fail $OCF_ERR_GENERIC "cannot $1: $words" ;;
  esac
}

# collect KEY ARRAY: every string that `output`, which is Ceph's compact JSON, has under that key. Escapes stay.
collect() {
  local -n values=$2
  local rest=$output pattern='[{,]"'$1'":"(([^"\\]|\\.)*)"(.*)'
  values=()
  while [[ $rest =~ $pattern ]]; do
    values+=("${BASH_REMATCH[1]}")
    rest=${BASH_REMATCH[3]}
  done
}

# An answer in an unknown shape must not read as "nobody is there".
require_shape() {
  # shellcheck disable=SC2053 # The argument is a pattern.
  [[ $output == $1 ]] || fail $OCF_ERR_GENERIC "cannot read Ceph's answer about ${image[spec]}: ${output:0:200}"
}

# Sets image[id], which names the header object, and image[features].
read_image() {
  local -a ids
  call_rbd info --format json "${image[spec]}" || return
  require_shape '{*"features":*'
  collect id ids
  local features=${output#*\"features\":\[}
  image[id]=${ids[0]:-} image[features]=${features%%]*}
}

# Sets the claim's entries: claim_lockers, claim_cookies and claim_resources. A removed image has none.
# shellcheck disable=SC2034 # Its callers read them.
read_claim() {
  claim_lockers=() claim_cookies=() claim_resources=()
  call_claim info || {
    [[ $trouble == absent ]]
    return
  }
  require_shape '{*"lockers":\[*'
  output=${output#*\"lockers\":}
  collect name claim_lockers
  collect cookie claim_cookies
  collect description claim_resources
}

# add_claim TAG COOKIE RESOURCE. Entries with one tag can stand side by side, and they shut out every other tag.
add_claim() { call_claim get --lock-type shared --lock-tag "$1" --lock-cookie "$2" --lock-description "$3"; }

# remove_claim LOCKER COOKIE
remove_claim() { call_claim break "$1" --lock-cookie "$2" || [[ $trouble == absent ]]; }

# Sets lock_ids, lock_lockers and lock_addresses.
read_locks() {
  call_rbd lock ls --format json "${image[spec]}" || return
  require_shape '\[*'
  collect id lock_ids
  collect locker lock_lockers
  collect address lock_addresses
}

# Sets watcher_addresses.
read_watchers() {
  call_rbd status --format json "${image[spec]}" || return
  require_shape '{*"watchers":\[*'
  collect address watcher_addresses
}

# remove_lock ID LOCKER. The call watches the image, so a rival's sweep may blocklist it; the caller looks again.
remove_lock() { call_rbd lock rm "${image[spec]}" "$1" "$2" || [[ $trouble == absent || $trouble == blocklisted ]]; }

blocklist() { call ceph "${CONNECTION[@]}" "${PATIENCE[@]}" osd blocklist add "$1" $BLOCKLIST_S; }

# Sets `devices` to this machine's mappings of the image. It asks the kernel, not Ceph.
read_devices() {
  local -a pools namespaces names snapshots paths
  local index name_key=name
  devices=()
  [[ ${image[map]} != none ]] || return 0
  [[ ${image[map]} != nbd ]] || name_key=image
  call_device list --format json || return
  collect pool pools
  collect namespace namespaces
  collect $name_key names
  collect snap snapshots
  collect device paths
  for index in "${!paths[@]}"; do
    if [[ ${pools[index]:-} == "${image[pool]}" && ${namespaces[index]:-} == "${image[namespace]}" &&
      ${names[index]:-} == "${image[name]}" && ${snapshots[index]:--} == - ]]; then
      devices+=("${paths[index]}")
    fi
  done
}

# Leaves the device's path in `output`. Without noshare, one blocklist entry would end all of a machine's mappings.
map_device() {
  if [[ ${image[map]} == krbd ]]; then
    call_device map --options exclusive,noshare "${image[spec]}"
  else
    call_device map --exclusive "${image[spec]}"
  fi
}

unmap_device() { call_device unmap "$1"; }
