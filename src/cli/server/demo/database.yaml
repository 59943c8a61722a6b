question: Which database should the orders service use?
category: architecture
key: database
project: demo
context: Orders must be auditable for seven years. Changing later means about a week of migration.
options:
  - label: PostgreSQL
    description: A database server beside the service
    pros: [Point-in-time recovery]
    cons: [One more thing to operate]
    files: [compose.yaml]
  - label: SQLite
    description: One file, with no server
    pros: [Nothing to operate]
    cons: [Tied to one machine]
    fallback: true
recommendation:
  option: postgresql
  rationale: The audit trail has to outlive any one machine.
  confidence: high
