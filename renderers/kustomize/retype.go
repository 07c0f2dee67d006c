package kustomize

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api"
)

// stringField matches the fields that Kubernetes takes only as strings.
var stringField = regexp.MustCompile(`^stringData\.|(^|\.)(labels|annotations|matchLabels|nodeSelector)\.|(^|\.)(env\[\d+\]\.value|(args|command)\[\d+\])$|^spec\.postBuild\.substitute\.`)

// warnOfRespelling warns of each value without quotes that Flux's reading of a top
// kustomization turns into another text, as newTag: 1.10 becomes "1.1".
func (b *builder) warnOfRespelling(l *layer) {
	var read yaml.Node
	if encoded, err := json.Marshal(l.spec); err != nil || yaml.Unmarshal(encoded, &read) != nil {
		return
	}
	visitScalars(l.node, read.Content[0], "", func(field string, was, is *yaml.Node) {
		if is != nil && was.Kind == yaml.ScalarNode && was.Style == 0 && was.Tag != yaml.NodeTagNull && is.Tag == yaml.NodeTagString && is.Value != was.Value {
			p := l.at(field)
			p.Message, p.Warning = fmt.Sprintf("%s is read as %q, as in Flux; put it in quotes", was.Value, is.Value), true
			b.report(p)
		}
	})
}

// warnOfRetyping warns of each string that became a number or boolean where a
// string was plainly meant. Elsewhere, as in replicas: ${N}, it only hints.
func (b *builder) warnOfRetyping(before, after *yaml.Node, vars variables) {
	visitScalars(before, after, "", func(field string, was, is *yaml.Node) {
		if is == nil || !strings.Contains(was.Value, "$") {
			return
		}
		kind := "number"
		switch is.Tag {
		case yaml.NodeTagBool:
			kind = "boolean"
		case yaml.NodeTagInt, yaml.NodeTagFloat:
		default:
			return
		}
		const advice = "if a string is meant, put quotes in the variable's value"
		ref := refOf(after)
		if was.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 || stringField.MatchString(field) ||
			ref.Group == "" && strings.HasPrefix(field, "data.") {
			b.problems.Warnf(ref, field, "substitution turns this string into a %s; %s", kind, advice)
			return
		}
		_, read := vars.expand(was.Value)
		message := fmt.Sprintf("%s gives a %s, here and wherever it stands alone; %s", strings.Join(slices.Compact(read), " with "), kind, advice)
		if !slices.ContainsFunc(b.hints, func(p api.Problem) bool { return p.Message == message }) {
			b.hints.Warnf(ref, field, "%s", message)
		}
	})
}
