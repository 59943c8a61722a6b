name: Release
on: workflow_dispatch

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: rollout
        uses: ./deploy/action
        with:
          url: ${{ vars.YOURCALL_URL }}
          token: ${{ secrets.YOURCALL_TOKEN }}
          question: How should this release roll out?
          options: |
            Canary
            All at once
          recommend: Canary
      - uses: ./deploy/action
        with:
          url: ${{ vars.YOURCALL_URL }}
          token: ${{ secrets.YOURCALL_TOKEN }}
          kind: approval
          question: Deploy to production?
          key: deploy
      - run: echo "Deploying as $ROLLOUT"
        env:
          ROLLOUT: ${{ steps.rollout.outputs.option }}
