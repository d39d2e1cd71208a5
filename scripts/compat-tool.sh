#!/bin/sh
# Stands in for the Pacemaker tool whose name this file has. A daemon tells its agents which Node to run it with.
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in */*) ;; *) self=./$self ;; esac
exec "${SYSTOLE_NODEJS:-node}" "${self%/*}/../systole.cjs" compat run "${self##*/}" "$@"
