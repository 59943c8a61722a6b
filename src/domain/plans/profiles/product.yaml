name: product
description: Something that real users will depend on
gates:
  - name: frame
    items:
      - {key: outcome, title: What it must achieve, authority: owner, impact: high, section: outcome}
      - {key: users, title: Who it is for, authority: owner, nature: information, section: outcome}
      - {key: scope, title: What the first version does, authority: owner, impact: high, section: scope, depends_on: [outcome]}
      - {key: non_goals, title: What it leaves out, authority: owner, section: non_goals, depends_on: [scope]}
  - name: design
    items:
      - {key: budget, title: What it may cost in money and time, authority: owner, impact: high, section: delivery}
      - {key: stack, title: What it is built with, impact: high, section: delivery, depends_on: [scope]}
      - {key: database_engine, title: Where its data is kept, section: delivery, depends_on: [stack]}
      - {key: main_risk, title: What is most likely to sink it and what is done about that, nature: risk, depends_on: [scope]}
  - name: launch
    items:
      - {key: connections, title: The outside accounts and services that it needs, authority: owner, nature: setup, section: connections, depends_on: [scope]}
      - {key: release_approval, title: Who approves a release, authority: owner, section: approvals}
      - {key: testing, title: How it is checked before a release, section: preflight, depends_on: [stack]}
      - {key: hosting, title: Where it runs, section: delivery, depends_on: [budget, stack], defer_until: release}
      - {key: monitoring, title: How faults are noticed, impact: low, section: preflight, depends_on: [hosting], defer_until: release}
  - name: release
