# shellcheck shell=bash
# note KIND NODE [SUBJECT [DETAIL]]. One short append, so the record has the order in which things happened everywhere.
note() {
  echo "${EPOCHREALTIME/[.,]/} $*" >>/run/lab/record
}
