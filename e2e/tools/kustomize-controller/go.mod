module github.com/bindery-dev/bindery/e2e/tools/kustomize-controller

go 1.26.0
tool github.com/fluxcd/kustomize-controller
require github.com/fluxcd/kustomize-controller v1.9.6
