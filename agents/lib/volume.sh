# shellcheck shell=bash
# What the bash agents share: the OCF conventions, who is asking, and the rule for taking a volume over.

export LC_ALL=C

# shellcheck disable=SC2034 # Each agent uses some of them.
readonly OCF_SUCCESS=0 OCF_ERR_GENERIC=1 OCF_ERR_ARGS=2 OCF_ERR_UNIMPLEMENTED=3 OCF_ERR_PERM=4 \
  OCF_ERR_INSTALLED=5 OCF_ERR_CONFIGURED=6 OCF_NOT_RUNNING=7

readonly GENERATION_PATTERN='^[0-9]{1,18}\.[0-9]{1,18}$'

# systole sets the SYSTOLE_ variables. Under another manager, parameters stand in for them.
readonly cluster=${SYSTOLE_CLUSTER_ID:-${OCF_RESKEY_cluster:-unnamed}}
readonly node=${OCF_RESKEY_CRM_meta_on_node:-$HOSTNAME}
readonly resource=${OCF_RESOURCE_INSTANCE:-default}
readonly generation=${SYSTOLE_GENERATION:-0.0}
readonly takeover=${OCF_RESKEY_takeover:-false}
# shellcheck disable=SC2034 # A directory of this node's that every boot empties.
readonly run_dir=${HA_RSCTMP:-/run/resource-agents}

# fail CODE REASON...
fail() {
  local code=$1 reason=${*:2}
  printf '%s%s\n' "${OCF_EXIT_REASON_PREFIX:-ocf-exit-reason:}" "${reason//[[:cntrl:]]/ }" >&2
  exit "$code"
}

warn() { printf 'WARNING: %s\n' "${*//[[:cntrl:]]/ }" >&2; }

is_true() { [[ ${1,,} =~ ^(true|yes|y|on|1)$ ]]; }
is_false() { [[ ${1,,} =~ ^(false|no|n|off|0)$ ]]; }
is_absolute() { [[ $1 == /* && $1 != *[[:cntrl:]]* ]]; }
is_probe() { [[ ${OCF_RESKEY_CRM_meta_interval:-0} == 0 ]]; }

# validate-all looks at the machine only from check level 10, since it may run where the resource never will.
should_check_machine() { [[ ${OCF_RESKEY_OCF_CHECK_LEVEL:-${OCF_CHECK_LEVEL:-0}} =~ ^[1-9][0-9]+$ ]]; }

# Sets now_ms from a clock that nobody can set.
read_clock() {
  local uptime _
  read -r uptime _ </proc/uptime
  now_ms=$((10#${uptime/./} * 10))
}

# The agent gives up shortly before the manager would kill it, so that it can say why.
set_deadline() {
  local timeout_ms=${OCF_RESKEY_CRM_meta_timeout:-}
  [[ $timeout_ms =~ ^[1-9][0-9]{0,11}$ ]] || timeout_ms=60000
  read_clock
  deadline_ms=$((now_ms + timeout_ms * 9 / 10))
}

# Sets left_ms. False once the deadline has passed.
has_time_left() {
  read_clock
  left_ms=$((deadline_ms - now_ms))
  ((left_ms > 0))
}

# Sets process_session and process_birth. False once the process has exited, which closes its files.
# shellcheck disable=SC2034 # Its callers read them.
inspect_process() {
  local stat
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
  local -a columns
  read -ra columns <<<"${stat##*) }"
  process_session=${columns[3]} process_birth=${columns[19]}
  [[ ${columns[0]} != [ZX] ]]
}

# require_commands PACKAGE COMMAND...
require_commands() {
  local command
  for command in "${@:2}"; do
    type -P "$command" >/dev/null || fail $OCF_ERR_INSTALLED "the $command command is missing on $node; install $1"
  done
}

# require_boolean NAME VALUE
require_boolean() {
  is_true "$2" || is_false "$2" || fail $OCF_ERR_CONFIGURED "$1 must be true or false, not \"$2\""
}

validate_identity() {
  local name
  for name in cluster node resource; do
    [[ ${!name} != -* && ${!name} != *[/\"\\[:space:][:cntrl:]]* ]] ||
      fail $OCF_ERR_CONFIGURED "the $name name \"${!name}\" must have no blank, slash, quote or leading dash"
  done
  [[ $generation =~ $GENERATION_PATTERN ]] ||
    fail $OCF_ERR_ARGS "SYSTOLE_GENERATION must be TERM.NUMBER, not \"$generation\""
  require_boolean takeover "$takeover"
  if is_true "$takeover" && [[ -z ${SYSTOLE_CLUSTER_ID:-}${OCF_RESKEY_cluster:-} ]]; then
    fail $OCF_ERR_CONFIGURED "takeover=true needs the cluster parameter, to tell this cluster's locks from another's"
  fi
}

# is_older GENERATION GENERATION
is_older() {
  local term=$((10#${1%.*})) other_term=$((10#${2%.*}))
  ((term < other_term || (term == other_term && 10#${1#*.} < 10#${2#*.})))
}

# require_right_to VOLUME CLUSTER NODE RESOURCE GENERATION
# Fails, naming the owner that the last four describe, unless this start may keep or take what that owner has.
require_right_to() {
  local owner_cluster=$2 owner_node=$3 owner_resource=$4 owner_generation=$5
  local held="$1 is held by node $owner_node"
  [[ $owner_cluster == "$cluster" ]] || fail $OCF_ERR_GENERIC "$held of another cluster ($owner_cluster)"
  [[ $owner_resource == "$resource" ]] || fail $OCF_ERR_GENERIC "$held for another resource ($owner_resource)"
  [[ $owner_node != "$node" ]] || return 0

  if [[ -z ${SYSTOLE_GENERATION:-} ]]; then
    is_true "$takeover" || fail $OCF_ERR_GENERIC "$held; with fencing on, takeover=true lets another node take it"
  elif [[ " ${SYSTOLE_RELEASED_NODES:-} " != *" $owner_node "* ]]; then
    fail $OCF_ERR_GENERIC "$held, which is not known to be down or to have stopped it"
  elif ! is_older "$owner_generation" "$generation"; then
    fail $OCF_ERR_GENERIC "$held since generation $owner_generation, so this start ($generation) is stale"
  fi
}

# read_fields FILE ARRAY: fills an associative array from KEY=VALUE lines. False if the file is absent or empty.
read_fields() {
  local -n fields=$2
  local line
  fields=()
  [[ -s $1 ]] || return 1
  while IFS= read -r line; do
    # shellcheck disable=SC2034 # It refers to the caller's array.
    if [[ $line =~ ^([a-z_]+)=(.*)$ ]]; then fields["${BASH_REMATCH[1]}"]=${BASH_REMATCH[2]}; fi
  done <"$1" || fail $OCF_ERR_PERM "cannot read $1"
}

# write_fields [--durable] FILE KEY=VALUE...: a reader sees the old file or the new one, never a part.
write_fields() {
  local flush=true
  if [[ $1 == --durable ]]; then
    flush=sync
    shift
  fi
  local file=$1 draft=$1.$BASHPID.$RANDOM
  # With noclobber, a link that somebody has put in the draft's place is not followed.
  if ! (set -o noclobber && printf '%s\n' "${@:2}" >"$draft") || ! $flush "$draft" || ! mv -fT -- "$draft" "$file"; then
    rm -f -- "$draft"
    return 1
  fi
  $flush "${file%/*}/"
}

# parameter NAME CONTENT_ATTRIBUTES SHORT LONG [ATTRIBUTES]
parameter() {
  cat <<END
    <parameter name="$1"${5:+ $5}>
      <longdesc lang="en">$4</longdesc>
      <shortdesc lang="en">$3</shortdesc>
      <content $2/>
    </parameter>
END
}

describe_identity_parameters() {
  cat <<'END'
    <parameter name="cluster">
      <longdesc lang="en">
        For managers other than systole: a name that no other cluster with access to the volume uses.
        systole supplies its own cluster id instead.
      </longdesc>
      <shortdesc lang="en">Cluster name, outside systole</shortdesc>
      <content type="string" default="unnamed"/>
    </parameter>
    <parameter name="takeover">
      <longdesc lang="en">
        For managers other than systole: lets a start take the volume from any other node of the named cluster.
        Safe only with fencing on. systole says with each start which nodes have let go instead.
      </longdesc>
      <shortdesc lang="en">Permit takeover, outside systole</shortdesc>
      <content type="boolean" default="false"/>
    </parameter>
END
}
