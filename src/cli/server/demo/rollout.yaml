question: How should the new service go live?
project: demo
context: The tests pass, but it has never seen real traffic.
options:
  - id: canary
    label: Canary
    description: 5% of orders first
    pros: [A fault reaches few customers]
    cons: [Takes an hour]
  - id: all
    label: All at once
    pros: [Done in a minute]
    cons: [A fault reaches every customer]
  - id: staging
    label: Staging only
    fallback: true
recommendation:
  option: canary
  rationale: An hour costs less than lost orders.
