#!/usr/bin/env bash
# Asks, waits, and reports, with curl and jq. Inputs come through the environment, so none is ever read as code.
set -euo pipefail

reply=$(mktemp)
trap 'rm -f "$reply"' EXIT
id=${DECISION:-}

fail() {
  echo "::error::${1//[$'\r\n']/ }"
  exit "$2"
}

# Sets $status, and leaves the body in $reply. In the background, since a trap waits for a foreground command.
call() {
  curl -s --connect-timeout 5 --max-time 60 -o "$reply" -w '%{stderr}%{http_code}' \
    -H @<(printf 'Authorization: Bearer %s' "$YOURCALL_TOKEN") "${YOURCALL_URL%/}/v1/$1" "${@:2}" 2>"$reply.status" &
  if wait $!; then status=$(<"$reply.status"); else status=000; fi
  rm -f "$reply.status"
}

# Rides out restarts and throttling until $SECONDS reaches the first argument. Fails if no reply came by then.
persist() {
  while call "${@:2}"; [[ $status =~ ^(000|408|429|5..)$ ]]; do
    ((SECONDS < $1)) || return 1
    sleep 1
  done
  [[ $status == 2* ]] || fail "yourcall answered $status: $(jq -r .error.message "$reply" 2>/dev/null)" 1
}

withdraw() {
  [[ -z $id ]] || call "decisions/$id/cancel" -X POST --max-time 5
}

if [[ ${1:-} == withdraw ]]; then
  withdraw
  exit
fi
[[ $WAIT_MINUTES =~ ^[0-9]+$ ]] || fail "wait-minutes must be a whole number" 2
[[ $KIND =~ ^(choice|approval)$ ]] || fail "kind must be choice or approval" 2
trap 'withdraw; exit 130' INT TERM

# Nothing in it depends on the attempt, so a re-run makes the same request. Each job of a matrix makes its own.
request=$(jq -nc '
  env as $e | ($e.OPTIONS | split("\n") | map(gsub("^\\s+|\\s+$"; "")) | map(select(. != ""))) as $options
  | "\($e.GITHUB_SERVER_URL)/\($e.GITHUB_REPOSITORY)/actions/runs/\($e.GITHUB_RUN_ID)" as $link
  | {question: $e.QUESTION, kind: $e.KIND, context: $e.CONTEXT, key: $e.KEY, deadline: $e.DEADLINE, options: $options,
     project: $e.GITHUB_REPOSITORY, run: "github-\($e.GITHUB_RUN_ID)", agent: $e.GITHUB_WORKFLOW,
     phase: ([$e.GITHUB_JOB, ($e.MATRIX | fromjson | .. | scalars | values | tostring)] | join(" ") | .[:200])}
  + if $e.KIND == "approval" then
      {subject: (if $e.SUBJECT == "" then $e.GITHUB_SHA else $e.SUBJECT end), quorum: ($e.QUORUM | tonumber),
       evidence: [{label: "Workflow run", url: $link}]}
    elif $e.RECOMMEND | test("^[1-9][0-9]?$") then {recommendation: {option: ($options[($e.RECOMMEND | tonumber) - 1] // $e.RECOMMEND)}}
    elif $e.RECOMMEND != "" then {recommendation: {option: $e.RECOMMEND}}
    else {} end
  | with_entries(select(.value != ""))')
name="github/$GITHUB_RUN_ID/$(git hash-object --stdin <<<"$GITHUB_SHA $request")"

# An earlier attempt's decision that ended with no answer is passed over, and the next id asks afresh.
for ((try = 1; ; try++)); do
  persist 60 decisions --data-binary "$(jq -c --arg id "$name/$try" '.request_id = $id' <<<"$request")" ||
    fail "cannot reach yourcall; check the url input" 1
  [[ $status == 200 ]] || break
  jq -e '.state != "open" and (.resolution == null or .approved == false and .resolution.option == "edit_directly")' \
    "$reply" >/dev/null || break
done
decision=$(<"$reply")
id=$(jq -r .id <<<"$decision")
echo "id=$id" >>"$GITHUB_OUTPUT"
echo "Waiting for $id."

limit=$((SECONDS + 10#$WAIT_MINUTES * 60))
while [[ $(jq -r .state <<<"$decision") == open ]] && ((SECONDS < limit)) && persist "$limit" "decisions/$id?wait=30"; do
  decision=$(<"$reply")
done
trap - INT TERM

# No answer can hold a delimiter that it cannot guess.
jq -r --arg eof "$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" '
  .resolution as $r
  | {state, approved: (.approved == true), answer: ($r.label // $r.custom), option: $r.option, note: $r.note, by: $r.by, source: $r.source}
  | to_entries[] | "\(.key)<<\($eof)\n\(.value | if . == null then "" else . end)\n\($eof)"' <<<"$decision" >>"$GITHUB_OUTPUT"
jq -r '
  .resolution as $r
  | def row(name; value): value | select(. != null) | "<tr><th>\(name)</th><td>\(@html | gsub("\n"; "<br>"))</td></tr>";
  "### \(.id): \(.state)\n", "<table>", row("Question"; .question), row("Subject"; .subject), row("Answer"; $r.label // $r.custom),
  row("Note"; $r.note), row("By"; $r.by_name // $r.by), row("Source"; $r.source), row("At"; $r.at), "</table>\n"' \
  <<<"$decision" >>"$GITHUB_STEP_SUMMARY"

case $(jq -r '"\(.state) \(.approved)"' <<<"$decision") in
  "resolved true" | "resolved null") echo "$id is answered." ;;
  "resolved false") fail "$id was not approved" 3 ;;
  open*) fail "$id is still open; re-run this job once it is answered" 75 ;;
  *) fail "$id ended with no answer" 4 ;;
esac
