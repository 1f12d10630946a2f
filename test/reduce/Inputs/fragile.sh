# A tool with three faults, each of which hides the next.
text=$(cat)
case $text in
*arith.divsi*) echo "-:${#text}:1: error: cannot divide in ${#text} bytes" >&2 && exit 1 ;;
*arith.muli*) echo "-:1:1: error: cannot multiply" >&2 && exit 1 ;;
*arith.subi*) kill -SEGV $$ ;;
esac
echo "$text"
