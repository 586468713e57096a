# Sourced by the scripts: runs every step, whatever fails, and counts the results.

passed=0
failed=0

# check COMMAND...: counts as one test.
check() {
  echo "== $*"
  if "$@"; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    echo "FAILED: $*"
  fi
}

# suite PASS FAIL COMMAND...: counts the lines of output that match each pattern. A suite that
# fails without naming a test, or runs none, counts as one failure.
suite() {
  local pass=$1 fail=$2 log status=0 good bad
  shift 2
  echo "== $*"
  log=$(mktemp)
  "$@" 2>&1 | tee "$log" || status=$?
  good=$(grep -acE "$pass" "$log" || true)
  bad=$(grep -acE "$fail" "$log" || true)
  rm "$log"
  if ((bad == 0 && (status != 0 || good == 0))); then
    bad=1
    echo "FAILED: $*"
  fi
  passed=$((passed + good))
  failed=$((failed + bad))
}

finish() {
  echo "$passed passed, $failed failed"
  exit $((failed > 0))
}
