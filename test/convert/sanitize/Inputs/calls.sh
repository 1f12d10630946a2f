#!/bin/sh
# Runs each "// CALL: FUNCTION ARGS" of a file under --sanitize, and prints what it reports and its
# exit status, less the quoted source. -O0 and -O2 instrument differently, and must agree.
set -f
call() {
    file=$1
    shift
    { plumb run "$file" --sanitize "$@" 2>&1; echo "exit $?"; } | grep -Ev '^( |\^|[a-z]+\.[a-z]+ )' | sed 's/0x[0-9a-f]*//'
}
sed -n 's|^ *// CALL: ||p' "$1" | while read -r words; do
    plain=$(call "$1" -O0 -e $words)
    optimised=$(call "$1" -O2 -e $words)
    printf '%s\n' "$plain"
    [ "$plain" = "$optimised" ] || { printf 'at -O2, %s gives\n%s\n' "$words" "$optimised" >&2; exit 1; }
done
