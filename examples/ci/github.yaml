# Copy to .github/workflows/preview.yaml in the source repository.
name: Preview

on:
  pull_request:
    # The Pipeline is read from the base, so list only protected branches.
    branches: [main]

permissions:
  contents: read

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - name: Check out the Pipeline and the script
        uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false

      - name: Check out the pull request, as it would be merged
        uses: actions/checkout@v5
        with:
          path: change
          persist-credentials: false

      - name: Check out Bindery
        uses: actions/checkout@v5
        with:
          # Left empty, these would build the pull request, so the defaults fail.
          repository: ${{ vars.BINDERY_REPOSITORY || 'set BINDERY_REPOSITORY' }}
          ref: ${{ vars.BINDERY_COMMIT || 'set BINDERY_COMMIT' }}
          path: bindery
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: bindery/go.mod
          cache-dependency-path: bindery/go.sum

      - name: Install Bindery
        run: go install -C bindery .

      - name: Preview
        env:
          GITHUB_TOKEN: ${{ secrets.OUTPUT_READ_TOKEN || github.token }}
          # The source's root in the repository: "source" after bindery init.
          FOLDER: .
        run: sh base/ci/preview.sh base/bindery.yaml change "$FOLDER" >>"$GITHUB_STEP_SUMMARY"
