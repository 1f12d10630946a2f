# Wants a multiplication, and ends the process $REDUCER when it sees a function without one.
case $(cat) in
*arith.muli*) exit 0 ;;
*func.func*) kill -TERM "$REDUCER" ;;
esac
exit 1
