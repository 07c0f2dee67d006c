package manifest

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	goyaml "go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api"
)

var syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// Parse returns the documents of a file that hold something, with anchors and
// merge keys expanded. A syntax error is an api.Problems.
func Parse(file string, content []byte) ([]*yaml.RNode, error) {
	var documents []*yaml.RNode
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err == nil && isNull(node.Content[0]) {
			continue
		}
		if err == nil {
			// Decoding refuses runaway aliases and duplicate keys before they are expanded.
			err = node.Decode(new(any))
		}
		if err == nil {
			documents = append(documents, yaml.NewRNode(node.Content[0]))
			err = documents[len(documents)-1].DeAnchor()
		}
		if err != nil {
			return nil, api.Problems{syntaxProblem(file, err)}
		}
	}
}

func syntaxProblem(file string, err error) api.Problem {
	text := err.Error()
	if duplicate, ok := errors.AsType[*goyaml.TypeError](err); ok {
		text = "yaml: " + duplicate.Errors[0]
	}
	problem := api.Problem{File: file, Message: "broken YAML: " + text}
	if match := syntaxError.FindStringSubmatch(text); match != nil {
		problem.Line, _ = strconv.Atoi(match[1])
		problem.Message = "broken YAML: " + match[2]
	}
	return problem
}
