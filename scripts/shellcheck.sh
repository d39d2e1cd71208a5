#!/usr/bin/env bash
# Checks every shell script of the project. Agents have no extension, so a script is also known by its first line.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts=()
while IFS= read -r -d '' file; do
  if [[ $file == *.sh ]] || head -n 1 "$file" | grep -Eq '^(#!.*[/ ](ba|da)?sh\b|# shellcheck )'; then
    scripts+=("$file")
  fi
done < <(find .ci agents scripts test -type f -print0)

shellcheck --external-sources --source-path=SCRIPTDIR "${scripts[@]}"
echo "${#scripts[@]} scripts are clean."
