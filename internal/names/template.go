package names

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// Expand runs a user's Go template, in which an unknown field is an error.
func Expand[V any](text string, fields map[string]V) (string, error) {
	var out strings.Builder
	parsed, err := template.New("").Option("missingkey=error").Parse(text)
	if err == nil {
		err = parsed.Execute(&out, fields)
	}
	if err != nil {
		reason := err.Error()
		return "", fmt.Errorf("broken template: %s; its fields are %s", reason[strings.LastIndex(reason, ": ")+2:], strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
	}
	return out.String(), nil
}
