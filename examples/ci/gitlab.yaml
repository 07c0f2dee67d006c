# Add to .gitlab-ci.yml in the source repository. Bindery reads the outputs with CI_JOB_TOKEN.
preview:
  image:
    name: $BINDERY_IMAGE
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == $CI_DEFAULT_BRANCH
  variables:
    # The source's root in the repository: "source" after bindery init.
    FOLDER: .
  script:
    - work=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$CI_DEFAULT_BRANCH" "$CI_REPOSITORY_URL" "$work/base"
    # A copy without .git, whose configuration may hold the job's token.
    - git checkout-index --all --prefix "$work/change/"
    - rm -rf preview.md
    - sh "$work/base/ci/preview.sh" "$work/base/bindery.yaml" "$work/change" "$FOLDER" >preview.md
  artifacts:
    when: always
    expose_as: Bindery preview
    paths: [preview.md]
