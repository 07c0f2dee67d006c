package manifest

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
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
		if err != nil {
			return nil, api.Problems{syntaxProblem(file, err)}
		}
		documents = append(documents, yaml.NewRNode(expand(node.Content[0])))
	}
}

// expand returns a copy without aliases and merge keys. kyaml's DeAnchor would
// take a quoted "<<" for a merge key too, and drop its value.
func expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return expand(node.Alias)
	}
	expanded := *node
	expanded.Anchor, expanded.Content = "", nil
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			expanded.Content = append(expanded.Content, expand(item))
		}
		return &expanded
	}
	var merged []*yaml.Node
	given := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := expand(pair[0]), expand(pair[1]); {
		case key.ShortTag() != yaml.MergeTag:
			expanded.Content, given[key.Value] = append(expanded.Content, key, value), true
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, mapping := range merged {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !given[pair[0].Value] {
				expanded.Content, given[pair[0].Value] = append(expanded.Content, pair...), true
			}
		}
	}
	return &expanded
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
