#!/usr/bin/env bash
# Asks, waits, and reports, with curl and jq. Inputs come through the environment, so none is ever read as code.
set -euo pipefail

reply=$(mktemp)
trap 'rm -f "$reply"' EXIT
id=${DECISION:-}
unreachable="cannot reach yourcall; check the url input"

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
retry() {
  while call "${@:2}"; [[ $status =~ ^(000|408|429|5..)$ ]]; do
    ((SECONDS < $1)) || return 1
    sleep 1
  done
}

# As retry, but a refusal ends the step.
persist() {
  retry "$@" || return 1
  [[ $status == 2* ]] || fail "yourcall answered $status: $(jq -r .error.message "$reply" 2>/dev/null)" 1
}

withdraw() {
  [[ -z $id ]] || call "decisions/$id/cancel" -X POST --max-time 5
}

# Prints an input's lines, trimmed, without the blank ones.
lines() {
  jq -rn --arg text "$1" '$text | split("\n")[] | gsub("^\\s+|\\s+$"; "") | select(. != "")'
}

# Sets $attachments. Nothing is sent unless all the files are within the limits.
upload() {
  local paths=() path bytes=0
  attachments='[]'
  while read -r path; do
    paths+=("$path")
    [[ -f $path ]] || fail "attachments: there is no file $path" 2
    bytes=$((bytes + $(wc -c <"$path")))
  done < <(lines "${ATTACHMENTS:-}")
  # The bash of macOS cannot expand an empty array.
  ((${#paths[@]} > 0)) || return 0
  ((${#paths[@]} <= 10 && bytes <= 10 * 1024 * 1024)) || fail "attachments: over the limit of 10 files or 10 MiB" 2
  for path in "${paths[@]}"; do
    persist $((SECONDS + 60)) "attachments?name=$(jq -rn --arg name "${path##*/}" '$name | @uri')" --max-time 300 \
      -H 'Content-Type: application/octet-stream' --data-binary "@$(realpath -- "$path")" || fail "$unreachable" 1
    attachments=$(jq -c --argjson earlier "$attachments" '$earlier + [{id, name}]' "$reply")
  done
}

# Sets $requester to the chat account of the commit's author, if `people` has one.
find_requester() {
  local author line
  requester=
  [[ $KIND == approval && -n $PEOPLE ]] || return 0
  author=$(jq -r '.pull_request.user.login // (.head_commit // .workflow_run.head_commit).author.username // empty' "$GITHUB_EVENT_PATH")
  if [[ -z $author ]]; then
    echo "::warning::This event does not name the commit's author, so whoever started the run is kept from approving."
    author=$GITHUB_ACTOR
  fi
  while read -r line; do
    [[ $line =~ ^@?([^=:[:space:]]+)[[:space:]]*[=:][[:space:]]*([[:alpha:]]+:[[:alnum:]]+)$ ]] ||
      fail "people: write each line like octocat=slack:U123, not $line" 2
    if [[ $(tr '[:upper:]' '[:lower:]' <<<"${BASH_REMATCH[1]}") == $(tr '[:upper:]' '[:lower:]' <<<"$author") ]]; then
      requester=${BASH_REMATCH[2]}
    fi
  done < <(lines "$PEOPLE" | grep -v '^#')
  [[ -n $requester ]] || echo "::warning::The commit's author is not listed in people, so nobody is kept from approving."
}

# Prints how many seconds the step may wait. The runner makes files beside $GITHUB_OUTPUT for each
# step, so the oldest of them tells when the job began.
seconds_to_wait() {
  local file made now began wait=$((10#$WAIT_MINUTES * 60)) left
  if [[ -n $JOB_MINUTES ]] || ((10#$WAIT_MINUTES <= 360)); then
    now=$(date +%s)
    began=$now
    for file in "${GITHUB_OUTPUT%/*}"/*; do
      made=$(date -r "$file" +%s)
      began=$((made < began ? made : began))
    done
    # Two minutes are left for the step to report.
    left=$(((10#${JOB_MINUTES:-360} - 2) * 60 - (now - began)))
    wait=$((left < wait ? left : wait))
  fi
  echo "$wait"
}

if [[ ${1:-} == withdraw ]]; then
  withdraw
  exit
fi
[[ $WAIT_MINUTES =~ ^[0-9]+$ ]] || fail "wait-minutes must be a whole number" 2
[[ $JOB_MINUTES =~ ^[0-9]*$ ]] || fail "job-minutes must be a whole number" 2
[[ $KIND =~ ^(choice|approval)$ ]] || fail "kind must be choice or approval" 2
[[ $RERUN =~ ^(true|false)$ ]] || fail "rerun must be true or false" 2
if lines "$EVIDENCE" | grep -qvE '^[^=]+=[[:space:]]*https?://'; then
  fail "evidence: write each line like Staging=https://staging.example.com" 2
fi
[[ $KIND == approval || -z $EVIDENCE ]] || echo "::warning::evidence is shown only for an approval."
trap 'withdraw; exit 130' INT TERM
find_requester
upload

# Nothing in it depends on the attempt, so a re-run makes the same request. Each job of a matrix makes its own, and
# only a key outside a matrix lets one job's answer stand for another's.
request=$(jq -nc --arg options "$(lines "$OPTIONS")" --arg evidence "$(lines "$EVIDENCE")" \
  --argjson attachments "$attachments" --arg requester "$requester" '
  env as $e | ($options | split("\n")) as $options | [$e.MATRIX | fromjson | .. | scalars | values | tostring] as $matrix
  | "\($e.GITHUB_SERVER_URL)/\($e.GITHUB_REPOSITORY)/actions/runs/\($e.GITHUB_RUN_ID)" as $link
  | {question: $e.QUESTION, kind: $e.KIND, context: $e.CONTEXT, key: $e.KEY, deadline: $e.DEADLINE, options: $options,
     project: $e.GITHUB_REPOSITORY, run: "github-\($e.GITHUB_RUN_ID)", agent: $e.GITHUB_WORKFLOW,
     phase: ([$e.GITHUB_JOB] + $matrix | join(" ") | .[:200]), attachments: $attachments,
     scope: (if $e.KEY == "" or $matrix != [] then "none" else "" end)}
  + if $e.KIND == "approval" then
      {subject: (if $e.SUBJECT == "" then $e.GITHUB_SHA else $e.SUBJECT end), quorum: ($e.QUORUM | tonumber),
       order: ($e.GITHUB_RUN_ID | tonumber), exclude_requester: $requester,
       evidence: ([{label: "Workflow run", url: $link}] + ($evidence | split("\n") | map(capture("^(?<label>[^=]+)=\\s*(?<url>.*)"))))}
    elif $e.RECOMMEND | test("^[1-9][0-9]?$") then {recommendation: {option: ($options[($e.RECOMMEND | tonumber) - 1] // $e.RECOMMEND)}}
    elif $e.RECOMMEND != "" then {recommendation: {option: $e.RECOMMEND}}
    else {} end
  | with_entries(select(.value != ""))')
# The id is stored. With the token in its hash, it does not help anyone to guess a secret in the request.
name="github/$GITHUB_RUN_ID/$(git hash-object --stdin <<<"$YOURCALL_TOKEN $GITHUB_SHA $MATRIX $request")"

# An earlier attempt's decision that ended with no answer is passed over, and the next id asks afresh.
for ((try = 1; ; try++)); do
  persist $((SECONDS + 60)) decisions --data-binary "$(jq -c --arg id "$name/$try" '.request_id = $id' <<<"$request")" ||
    fail "$unreachable" 1
  [[ $status == 200 ]] || break
  jq -e '.state != "open" and (.resolution == null or .approved == false and .resolution.option == "edit_directly")' \
    "$reply" >/dev/null || break
done
decision=$(<"$reply")
id=$(jq -r .id <<<"$decision")
echo "id=$id" >>"$GITHUB_OUTPUT"

# 201 means that the server will re-run this job. With no token for the repository it refuses, and the job waits.
limit=$((SECONDS + $(seconds_to_wait)))
next="re-run this job once it is answered"
if [[ $RERUN == true && $(jq -r .state <<<"$decision") == open ]] &&
  retry $((SECONDS + 60)) "decisions/$id/rerun" --data-binary "{\"attempt\": ${GITHUB_RUN_ATTEMPT:-1}}" && [[ $status == 201 ]]; then
  limit=0
  next="this job will be re-run when the answer comes"
else
  # The answer may have come in between.
  if [[ $status == 200 ]]; then decision=$(<"$reply"); fi
  echo "Waiting for $id."
fi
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
  open*) fail "$id is still open; $next" 75 ;;
  *) fail "$id ended with no answer" 4 ;;
esac
