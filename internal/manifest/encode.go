package manifest

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Unstructured converts a pointer to a typed object, less the nulls and empty
// structs that Kubernetes' types cannot omit. It panics on a type that has no
// JSON form, which no input can cause.
func Unstructured(object any) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		panic(fmt.Sprintf("convert %T: %v", object, err))
	}
	delete(content, "status")
	dropUnset(content)
	return &unstructured.Unstructured{Object: content}
}

// dropUnset names the empty structs it drops, since others, such as
// emptyDir: {} and podSelector: {}, have a meaning.
func dropUnset(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropUnset(item)
		}
	case map[string]any:
		for key, item := range value {
			dropUnset(item)
			fields, isMap := item.(map[string]any)
			switch {
			case item == nil, key == "targetPort" && item == int64(0):
				delete(value, key)
			case isMap && len(fields) == 0:
				switch key {
				case "metadata", "spec", "template", "jobTemplate", "resources", "strategy":
					delete(value, key)
				}
			}
		}
	}
}

// Encode returns an object as one YAML document with sorted keys. It takes
// what Unstructured takes, or its result.
func Encode(object any) []byte {
	u, ok := object.(*unstructured.Unstructured)
	if !ok {
		u = Unstructured(object)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(quoteIndented(u.Object)); err != nil {
		panic(fmt.Sprintf("encode %T: %v", object, err))
	}
	return out.Bytes()
}

// quoteIndented returns a copy in which text that starts with white space is
// quoted. As a block, go-yaml writes it in a form that does not read back.
func quoteIndented(value any) any {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "\n") && strings.TrimSpace(value[:1]) == "" || strings.ContainsAny(value, "\u0085\u2028\u2029") {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = quoteIndented(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = quoteIndented(item)
		}
		return fields
	}
	return value
}
