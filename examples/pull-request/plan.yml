# A GitHub Actions workflow: posts the plan on each pull request. podgraft.yaml lists the overlays, as in ../overlays.
name: plan
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: cargo install --locked --git "$PODGRAFT_REPOSITORY" podgraft
        env:
          PODGRAFT_REPOSITORY: ${{ vars.PODGRAFT_REPOSITORY }}
      - run: podgraft plan --from-rev "origin/$GITHUB_BASE_REF" --model rendered -o markdown >plan.md
      - run: gh pr comment "$NUMBER" --body-file plan.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
