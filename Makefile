# build, demo and test need only Go, Git and make. The others install what
# they need into .tools, with micromamba.

TOOLS := $(CURDIR)/.tools

.PHONY: build demo test lint clean

build:
	go build -o bin/bindery .

demo: build
	rm -rf .demo
	bin/bindery init .demo/shop
	bin/bindery run -f .demo/shop/bindery.yaml
	git --no-pager --git-dir .demo/shop/deploy.git show --stat=140 main
	git --no-pager --git-dir .demo/shop/deploy.git show main:environments/development/bindings/default/shop/servicebinding-catalog.yaml
	bin/bindery run -f .demo/shop/bindery.yaml

test:
	go test ./...

lint: $(TOOLS)/lint/bin/golangci-lint
	$< run ./...

$(TOOLS)/lint/bin/golangci-lint: | micromamba
	micromamba create -q -y -p $(TOOLS)/lint -c conda-forge golangci-lint=2.12.2

.PHONY: micromamba
micromamba:
	@command -v micromamba >/dev/null || { echo 'this target needs micromamba: https://mamba.readthedocs.io' >&2; exit 1; }

clean:
	rm -rf bin .demo .tools
