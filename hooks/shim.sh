#!/bin/sh
# diffproof-shim: `diffproof hook install` writes this file, and `diffproof hook uninstall` removes it.
# The hook that was here before is beside it, as NAME.before-diffproof, and runs first.

folder=$(dirname -- "$0")
hook=$(basename -- "$0")
hook=${hook%%.*}
earlier=$folder/$hook.before-diffproof

# Git writes the references once, and both hooks need them.
references=
case $hook in pre-push | pre-receive) references=$(cat) ;; esac
give_references() {
  if [ -n "$references" ]; then printf '%s\n' "$references"; fi
}

run_earlier() {
  if [ -f "$folder/_/h" ]; then
    sh -e "$earlier" "$@" # as Husky would
  elif [ -n "${PRE_COMMIT_RUNNING_LEGACY-}" ] && grep -q -F pre-commit.com "$earlier"; then
    : # the pre-commit framework has since moved this file to NAME.legacy, and is running it
  elif [ -x "$earlier" ]; then
    # A script may choose its job by its own name, so it is given the name that it had,
    # unless it looks for its own file.
    shell=$(sed -n -E '1s/^#! *([^ ]*[\/ ](env +)?(ba|da)?sh( +-[a-z]+)?) *$/\1/p;q' "$earlier" 2>/dev/null)
    if [ -n "$shell" ] && ! grep -q -E 'BASH_SOURCE|readlink|realpath' "$earlier"; then
      # shellcheck disable=SC2016
      $shell -c '. "$0.before-diffproof"' "$folder/$hook" "$@"
    else
      "$earlier" "$@"
    fi
  fi
}
if [ -f "$earlier" ]; then
  give_references | run_earlier "$@" || exit
fi

# A folder of hooks that many repositories share gates only those that asked for it.
installed=$(git config --get diffproof.program) || [ ! -f "$folder/diffproof.repositories" ] || exit 0

if [ "$hook" = pre-commit ]; then
  state=$(git rev-parse --git-dir)
  [ -f "$state/MERGE_HEAD" ] || [ -f "$state/SQUASH_MSG" ] || exit 0
fi

# An editor or a server often starts git without the PATH of a login shell.
program=$(command -v diffproof) || program=$installed
if [ ! -x "$program" ]; then
  echo "error: the $hook hook needs diffproof, which is not on PATH${installed:+ or at $installed}" >&2
  echo "  = help: install diffproof, or remove $0" >&2
  exit 2
fi
give_references | "$program" hook "$hook" "$@"
