name: prototype
description: The least that is worth deciding before trying an idea
gates:
  - name: frame
    items:
      - {key: outcome, title: What it must achieve, authority: owner, impact: high, section: outcome}
      - {key: scope, title: What the first version does, authority: owner, impact: high, section: scope, depends_on: [outcome]}
      - {key: non_goals, title: What it leaves out, authority: owner, section: non_goals, depends_on: [scope]}
  - name: launch
    items:
      - {key: stack, title: What it is built with, impact: high, section: delivery, depends_on: [scope]}
      - {key: hosting, title: Where it runs, section: delivery, depends_on: [stack], defer_until: release}
  - name: release
