question: Where should the release notes go?
project: demo
options:
  - label: Wiki
  - label: File
    fallback: true
recommendation:
  option: wiki
