# shellcheck shell=bash
# The pod_ parameters, which describe a pod to whichever agent runs it: their encoding, its mounts and its probes.

# shellcheck source-path=SCRIPTDIR source=volume.sh
source "${BASH_SOURCE[0]%/*}/volume.sh" || exit 5
# shellcheck source-path=SCRIPTDIR source=mounts.sh
source "${BASH_SOURCE[0]%/*}/mounts.sh" || exit 5

# shellcheck disable=SC2034 # For the agents.
readonly LIB=${BASH_SOURCE[0]%/*}
# What is known of the pod between its start and its stop.
readonly pod_dir=$run_dir/systole-pod-$resource
readonly empty_dirs=${SYSTOLE_STATE_DIR:-${HA_VARLIB:-/var/lib/heartbeat}}/systole-pod-$resource.empty

# shellcheck disable=SC2034 # For the agents.
declare -a pod_command pod_args pod_env pod_mounts pod_readiness pod_liveness mount_{kinds,sources,targets,modes}

describe_pod_parameters() {
  local text='type="string"' probe
  parameter pod_command "$text" "Command" "A JSON array of strings: the program and its first arguments."
  parameter pod_args "$text" "Arguments" "A JSON array of strings: further arguments."
  parameter pod_env "$text" "Environment" 'A JSON array of strings, each "NAME=VALUE".'
  parameter pod_workdir "$text" "Working directory" "Where the command runs, as the pod sees it."
  parameter pod_user "$text" "User" "UID, or UID:GID."
  parameter pod_grace 'type="integer" default="30"' "Seconds from TERM to KILL" \
    "How long a stop waits before it kills. The timeout of the stop should be 20 seconds longer."
  parameter pod_mounts "$text" "Mounts" 'A JSON array of rows of five strings: [KIND, SOURCE, SUBPATH, TARGET, MODE].
    KIND is "path" (SOURCE must exist on the node), "create" (a directory that is made if it is missing),
    "device" (a block device) or "empty" (SOURCE names a directory that lasts from start to stop).
    SUBPATH is a path within SOURCE, or "". MODE is "rw" or "ro".'
  parameter pod_readiness "$text" "Readiness probe" 'A start waits until it passes. A JSON array of strings:
    ["exec", PROGRAM, ARGUMENT...], ["tcp", HOST, PORT] or ["http", HOST, PORT, PATH]. A HOST of "" is the pod.'
  parameter pod_liveness "$text" "Liveness probe" "Each monitor runs it. It is written as pod_readiness is."
  for probe in readiness liveness; do
    parameter pod_${probe}_delay 'type="integer" default="0"' "Seconds before the $probe probe" \
      "How long after the launch it is first tried."
    parameter pod_${probe}_timeout 'type="integer" default="1"' "Seconds for the $probe probe" \
      "How long one try may take."
  done
  parameter pod_liveness_failures 'type="integer" default="3"' "Failures in a row" \
    "How many monitors in a row must see the liveness probe fail before one reports it."
}

# --- Parameters

# read_list NAME: fills the array NAME with the strings of that parameter, in order. Rows are flattened.
# shellcheck disable=SC2016 # $(spec.nodeName) is a placeholder for this node's name.
read_list() {
  local -n strings=$1
  local variable=OCF_RESKEY_$1 piece string is_inside=false shape=''
  local json=${!variable:-[]}
  strings=()
  # With these two escapes respelled, every quote delimits a string, and printf knows all that remain.
  json=${json//\\\\/\\x5c} json=${json//\\\"/\\x22} json=${json//\\\//\/}
  while IFS= read -r -d '"' piece; do
    if $is_inside; then
      LC_ALL=C.UTF-8 printf -v string %b "$piece"
      string=${string//'$(spec.nodeName)'/$node}
      strings+=("$string") shape+=s is_inside=false
    else
      shape+=${piece//[[:space:]]/} is_inside=true
    fi
  done <<<"$json\""
  [[ $shape =~ ^\[(s(,s)*|\[s(,s)*\](,\[s(,s)*\])*)?\]$ && $json != *\\u0000* ]] ||
    fail $OCF_ERR_CONFIGURED "$1 must be a JSON array of strings without NUL"
}

validate_probe() {
  local -n words=pod_$1
  case ${#words[@]}:${words[0]:-} in
    0:) return ;;
    1:*) ;;
    *:exec) return ;;
    3:tcp | 4:http) [[ ! ${words[2]} =~ ^[0-9]{1,5}$ ]] || return 0 ;;
  esac
  fail $OCF_ERR_CONFIGURED "pod_$1 must be exec and a command, tcp with host and port, or http with host, port and path"
}

validate_mounts() {
  local row
  ((${#pod_mounts[@]} % 5 == 0)) || fail $OCF_ERR_CONFIGURED "each row of pod_mounts must have five strings"
  for ((row = 0; row < ${#pod_mounts[@]}; row += 5)); do
    set -- "${pod_mounts[@]:row:5}"
    [[ $1:$2 =~ ^((path|create|device):/.*|empty:[[:alnum:]][[:alnum:]_.-]*)$ && $4 == /* && $5 == r[ow] ]] ||
      fail $OCF_ERR_CONFIGURED "pod_mounts has a wrong row: $*"
  done
}

read_pod() {
  local name
  for name in command args env mounts readiness liveness; do read_list pod_$name; done
  for name in OCF_RESKEY_pod_{grace,{readiness,liveness}_{delay,timeout},liveness_failures}; do
    [[ ${!name:-0} =~ ^(0|[1-9][0-9]{0,8})$ ]] || fail $OCF_ERR_CONFIGURED "${name#OCF_RESKEY_} must be a whole number"
  done
  for name in "${pod_env[@]}"; do
    [[ $name == [!=]*=* ]] || fail $OCF_ERR_CONFIGURED "each string of pod_env must be NAME=VALUE"
  done
  [[ ${OCF_RESKEY_pod_user:-0} =~ ^[0-9]+(:[0-9]+)?$ ]] || fail $OCF_ERR_CONFIGURED "pod_user must be UID or UID:GID"
  validate_mounts
  validate_probe readiness
  validate_probe liveness
}

# --- Mounts

# Sets `source` to what a row of pod_mounts stands for on this node.
prepare_source() {
  local kind=$1 subpath=$3 root
  source=$2
  case $kind in
    create) mkdir -p -- "$source" ;;
    empty)
      source=$empty_dirs/$source
      { (umask 077 && mkdir -p -- "$empty_dirs") && [[ -d $source ]]; } || mkdir -m 777 -- "$source"
      ;;
  esac
  [[ -e $source ]] || fail $OCF_ERR_INSTALLED "$source does not exist on $node; create it first"
  [[ $kind != device || -b $source ]] || fail $OCF_ERR_INSTALLED "$source is not a block device"
  [[ -n $subpath ]] || return 0
  # A pod can leave a link in its volume that leads to any file of the node.
  root=$(realpath -- "$source") source=$(realpath -m -- "$source/$subpath")
  [[ $source/ == "${root%/}"/* ]] || fail $OCF_ERR_GENERIC "the subPath $subpath leads out of $root"
  [[ -e $source ]] || { mkdir -p -- "$source" && chmod --reference="$root" -- "$source"; } ||
    fail $OCF_ERR_PERM "cannot make the directory $source"
}

# Sets mount_kinds, mount_sources, mount_targets and mount_modes.
prepare_mounts() {
  local row source
  mount_kinds=() mount_sources=() mount_targets=() mount_modes=()
  for ((row = 0; row < ${#pod_mounts[@]}; row += 5)); do
    set -- "${pod_mounts[@]:row:5}"
    prepare_source "$@"
    mount_kinds+=("$1") mount_sources+=("$source") mount_targets+=("$4") mount_modes+=("$5")
  done
}

# --- From start to stop

forget_pod() {
  [[ ! -e $empty_dirs ]] || remove_tree "$empty_dirs" || warn "cannot remove $empty_dirs"
  [[ ! -e $pod_dir ]] || { rm -f -- "$pod_dir"/* && rmdir -- "$pod_dir"; }
}

# note_launch [KEY=VALUE...]
# shellcheck disable=SC2120
note_launch() {
  read_clock
  { mkdir -p -- "$pod_dir" && write_fields "$pod_dir/launch" "at_ms=$now_ms" "$@"; } ||
    fail $OCF_ERR_GENERIC "cannot write to $pod_dir"
}

# is_due readiness|liveness
is_due() {
  local -A launch
  local delay=OCF_RESKEY_pod_$1_delay
  read_clock
  ! read_fields "$pod_dir/launch" launch || ((now_ms >= launch[at_ms] + ${!delay:-0} * 1000))
}

# passes readiness|liveness. The agent supplies probe_exec SECONDS COMMAND... and probe_port SECONDS HOST PORT [PATH].
# What a probe prints may be secret, and is dropped.
passes() {
  local -n words=pod_$1
  local timeout=OCF_RESKEY_pod_$1_timeout
  case ${words[0]:-} in
    exec) probe_exec "${!timeout:-1}" "${words[@]:1}" ;;
    tcp | http) probe_port "${!timeout:-1}" "${words[@]:1}" ;;
  esac </dev/null &>/dev/null
}

# Readiness decides when a pod has started. As in Kubernetes, losing it afterwards restarts nothing.
has_been_ready() {
  [[ -e $pod_dir/ready ]] || { is_due readiness && passes readiness && : >"$pod_dir/ready"; }
}

require_health() {
  local failures=0 limit=${OCF_RESKEY_pod_liveness_failures:-3}
  has_been_ready || fail $OCF_ERR_GENERIC "the pod runs, but its readiness probe has not passed"
  ((${#pod_liveness[@]} > 0)) && is_due liveness || return 0
  [[ ! -s $pod_dir/failures ]] || read -r failures <"$pod_dir/failures"
  if passes liveness; then failures=0; else failures=$((failures + 1)); fi
  echo $failures >"$pod_dir/failures"
  ((failures == 0 || failures < limit)) ||
    fail $OCF_ERR_GENERIC "the liveness probe (${pod_liveness[0]}) has failed $failures times in a row"
}
