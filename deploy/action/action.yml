name: yourcall
description: Put a choice or an approval to your team in chat, and wait for the answer

inputs:
  url:
    description: The yourcall server, which the runner must be able to reach
    required: true
  token:
    description: A token with the ask role
    required: true
  question:
    description: What to ask
    required: true
  kind:
    description: choice, or approval, which fails the step unless it is approved
    default: choice
  options:
    description: A choice's options, one on each line. With none, the answer is free text
    default: ""
  recommend:
    description: The label or the number of the option that gets the star
    default: ""
  context:
    description: Why it matters
    default: ""
  key:
    description: A name for what is decided. An approval of a newer subject under the same key supersedes this one
    default: ""
  subject:
    description: What an approval is of. By default, the commit
    default: ""
  quorum:
    description: How many people must approve
    default: "1"
  evidence:
    description: Links for the approvers, one on each line, as in Staging=https://staging.example.com
    default: ""
  attachments:
    description: Plans, diffs, logs or pictures, one path on each line; up to ten files and 10 MiB
    default: ""
  people:
    description: Who is who, one on each line, as in octocat=slack:U123. The commit's author then cannot approve
    default: ""
  deadline:
    description: When silence settles it, such as 4h, or never
    default: ""
  wait-minutes:
    description: When the step gives up and fails, leaving the card open for a re-run to find
    default: "350"
  job-minutes:
    description: The job's timeout-minutes, so that the wait ends before the job does. By default 360, unless wait-minutes is more
    default: ""
  rerun:
    description: Whether the job ends at once, where the server can re-run it when the answer comes
    default: "true"

outputs:
  id:
    description: The decision, such as D-12
    value: ${{ steps.ask.outputs.id }}
  state:
    description: open, resolved, expired, cancelled or superseded
    value: ${{ steps.ask.outputs.state }}
  answer:
    description: The chosen label, or the person's own words. Pass it on through env, never inside run
    value: ${{ steps.ask.outputs.answer }}
  option:
    description: The chosen option's id; empty for a custom answer
    value: ${{ steps.ask.outputs.option }}
  note:
    description: The note that came with the answer
    value: ${{ steps.ask.outputs.note }}
  approved:
    description: true only for an approval that its quorum approved
    value: ${{ steps.ask.outputs.approved }}
  by:
    description: Who answered
    value: ${{ steps.ask.outputs.by }}
  source:
    description: person, or how it was settled without one
    value: ${{ steps.ask.outputs.source }}

runs:
  using: composite
  steps:
    - id: ask
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/ask.sh"
      env:
        YOURCALL_URL: ${{ inputs.url }}
        YOURCALL_TOKEN: ${{ inputs.token }}
        QUESTION: ${{ inputs.question }}
        KIND: ${{ inputs.kind }}
        OPTIONS: ${{ inputs.options }}
        RECOMMEND: ${{ inputs.recommend }}
        CONTEXT: ${{ inputs.context }}
        KEY: ${{ inputs.key }}
        SUBJECT: ${{ inputs.subject }}
        QUORUM: ${{ inputs.quorum }}
        EVIDENCE: ${{ inputs.evidence }}
        ATTACHMENTS: ${{ inputs.attachments }}
        PEOPLE: ${{ inputs.people }}
        DEADLINE: ${{ inputs.deadline }}
        MATRIX: ${{ toJSON(matrix) }}
        WAIT_MINUTES: ${{ inputs.wait-minutes }}
        JOB_MINUTES: ${{ inputs.job-minutes }}
        RERUN: ${{ inputs.rerun }}
    # The step above withdraws its card when it is signalled. This is for when it is killed outright.
    - if: cancelled() && steps.ask.outputs.id != '' && steps.ask.outputs.state == ''
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/ask.sh" withdraw
      env:
        YOURCALL_URL: ${{ inputs.url }}
        YOURCALL_TOKEN: ${{ inputs.token }}
        DECISION: ${{ steps.ask.outputs.id }}
