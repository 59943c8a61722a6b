name: regulated
description: A product that handles regulated data or must pass an audit; it needs a policy group
gates:
  - name: frame
    items:
      - {key: outcome, title: What it must achieve, authority: owner, impact: high, section: outcome}
      - {key: users, title: Who it is for, authority: owner, nature: information, section: outcome}
      - {key: scope, title: What the first version does, authority: owner, impact: high, section: scope, depends_on: [outcome]}
      - {key: non_goals, title: What it leaves out, authority: owner, section: non_goals, depends_on: [scope]}
      - {key: regulations, title: The rules that it falls under, authority: policy, impact: high, section: approvals, depends_on: [scope]}
  - name: design
    items:
      - {key: data_handling, title: What personal data it holds and for how long, authority: policy, impact: high, section: approvals, depends_on: [regulations]}
      - {key: budget, title: What it may cost in money and time, authority: owner, impact: high, section: delivery}
      - {key: stack, title: What it is built with, impact: high, section: delivery, depends_on: [scope]}
      - {key: database_engine, title: Where its data is kept, impact: high, section: delivery, depends_on: [data_handling, stack]}
      - {key: access_control, title: Who can see and change what, impact: high, section: delivery, depends_on: [data_handling]}
      - {key: main_risk, title: What is most likely to sink it and what is done about that, authority: owner, nature: risk, depends_on: [scope]}
  - name: launch
    items:
      - {key: connections, title: The outside accounts and services that it needs, authority: owner, nature: setup, section: connections, depends_on: [data_handling]}
      - {key: release_approval, title: Who approves a release, authority: policy, section: approvals}
      - {key: hosting, title: Where it runs, authority: owner, section: delivery, depends_on: [budget, regulations, stack]}
      - {key: testing, title: How it is checked before a release, section: preflight, depends_on: [stack]}
      - {key: audit_trail, title: What is recorded for auditors, section: preflight, depends_on: [regulations]}
      - {key: monitoring, title: How faults are noticed, section: preflight, depends_on: [hosting], defer_until: release}
  - name: release
